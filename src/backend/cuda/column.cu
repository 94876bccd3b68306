// The frame around a column kernel. A team is 8 lanes by its columns by DEPTH chunks of levels.
// In a phase over levels its threads stride down their columns; in a sweep, one walks each column.

constexpr int STRIDE = 8 * DEPTH;

// COLUMN_LENGTH is an odd multiple of 8. With the skew, neither kind of phase has bank conflicts.
#define COLUMN_SCRATCH(column) (scratch + (column) * COLUMN_LENGTH + (column) / WIDTH % 8)
#define PROFILE(profile, level) own[profile * PROFILE_LENGTH + MARGIN + (level)]
#define TOTAL(type, total) (*(type*)(own + PROFILES * PROFILE_LENGTH + total))
#define AT_LEVEL(level) place_of(row, level, rows.x)

#define STORE(entry, levels, value) \
  entry = value; \
  if (levels % 8 != 0 && k == levels - 1) for (int padding = 1; padding <= 8 - levels % 8; padding++) (&entry)[padding] = value

#define BEGIN_LEVELS(first, end) \
  if (row < rows.y) { \
    _Pragma("unroll 3") for (int top = first; top < end; top += STRIDE) { \
      const int k = top + threadIdx.x + 8 * threadIdx.z; \
      const unsigned here = AT_LEVEL(k); \
      if ((end - first) % STRIDE == 0 || k < end) {
#define END_LEVELS } } } __syncthreads();

// In a phase of *rounds* a thread takes all its levels at once, a statement at a time, so that their delays overlap.
// They are the same levels in every such phase, and it may hold their profiles. The last threads take those above 0.
#define BEGIN_ROUNDS(first, end) \
  if (row < rows.y) { \
    constexpr int TOGETHER = first < 0 ? ROUNDS : (end + STRIDE - 1) / STRIDE; \
    int levels[TOGETHER]; \
    bool are_live[TOGETHER]; \
    _Pragma("unroll") for (int round = 0; round < TOGETHER; round++) { \
      const int place = round * STRIDE + threadIdx.x + 8 * threadIdx.z; \
      levels[round] = first < 0 && round == ROUNDS - 1 && place >= ROUNDS * STRIDE - GHOSTS ? place - ROUNDS * STRIDE : place; \
      are_live[round] = (first <= 0 && (round + 1) * STRIDE <= end) || (levels[round] >= first && levels[round] < end); \
    } \
    if (IN_ANY_ROUND(true)) {
#define END_ROUNDS } } __syncthreads();
#define EACH_ROUND \
  _Pragma("unroll") for (int round = 0; round < TOGETHER; round++) \
    if (const int k = levels[round]; true) if (const unsigned here = AT_LEVEL(k); true)
#define IS_LIVE are_live[round]
#define IN_ANY_ROUND(mask) [&] { bool any = false; EACH_ROUND any |= IS_LIVE & (mask); return any; }()
#define HELD(profile) held_profiles[profile][round]

#define BEGIN_SWEEP \
  if (thread < blockDim.y && first_row + thread < rows.y) { \
    const unsigned row = first_row + thread; \
    real* const own = COLUMN_SCRATCH(thread);
#define END_SWEEP } __syncthreads();
#define DOWNWARD(first, end) _Pragma("unroll 12") for (int k = first; k < end; k++) if (const unsigned here = AT_LEVEL(k); true)
#define UPWARD(first, end) _Pragma("unroll 12") for (int k = end - 1; k >= first; k--) if (const unsigned here = AT_LEVEL(k); true)

// A field's values are sent for ahead of the phase that reads them; a tracer's, during the tracer before.
#define PREFETCH(input, array) \
  _Pragma("unroll") for (unsigned top = 0; 8 * top < LEVELS; top += 4 * DEPTH) \
    if (const unsigned chunk = top + threadIdx.z + DEPTH * (threadIdx.x / 2); 8 * chunk < LEVELS && row < rows.y) \
      prefetch(opaque(array) + AT_LEVEL(8 * chunk + threadIdx.x % 2 * 4));
#define EACH_TRACER _Pragma("unroll 1") for (unsigned q = 0; q < MEMBERS; q++) if (prefetch_tracer(q + 1); true)
#define ALARM(code) raise_alarm(plan.alarm, plan.node_ids, row, code, k)

__device__ __noinline__ void raise_alarm(u64* alarm, const u64* node_ids, unsigned row, unsigned code, int level) {
  sound_alarm(alarm, code, node_ids[row] & ~FOREIGN, level);
}

// Teams run backward, to meet what the stage before left in the cache. `rows` are those of an array, with and without padding.
extern "C" __global__ void columns(const Plan plan, const uint2 rows PARAMETERS) {
  SHARED_MEMORY;
  real* const scratch = (real*)shared_memory;
  const unsigned thread = threadIdx.x + 8 * (threadIdx.y + blockDim.y * threadIdx.z);
  let_next_kernel_start();
  const unsigned first_row = await_earlier_kernel((gridDim.x - 1 - blockIdx.x) * blockDim.y), row = first_row + threadIdx.y;
  real* const own = COLUMN_SCRATCH(threadIdx.y);
  real held_profiles[HELD_PROFILES + 1][ROUNDS] = {};
  bool flag = false;
  const auto prefetch_tracer = [&](unsigned q) { if (q < MEMBERS) { TRACER_INPUTS(PREFETCH) } };
  if (IS_LARGE) { COMMON_INPUTS(PREFETCH) }
  prefetch_tracer(0);
  COLUMN_BODY
}
