// The frame around a point kernel. A team is 8 lanes by some rows, in one chunk of levels.
// The lanes past the last level repeat it.

// A tracer's values near this row are sent for some tracers ahead.
#define PREFETCH(input, array) prefetch((array) + here);
#define EACH_TRACER _Pragma("unroll 1") for (unsigned q = 0; q < MEMBERS; q++) if (prefetch_tracer(q + 3); true)

// `rows` are those of an array, with and without padding.
extern "C" __global__ void points(const Plan plan, const uint2 rows PARAMETERS) {
  const unsigned teams_per_chunk = (rows.y + blockDim.y - 1) / blockDim.y, chunk = blockIdx.x / teams_per_chunk;
  let_next_kernel_start();
  const unsigned row = await_earlier_kernel(blockIdx.x % teams_per_chunk * blockDim.y + threadIdx.y);
  if (row >= rows.y) return;
  const unsigned here = (chunk * rows.x + row) * 8 + threadIdx.x;
  const int k = min(8 * chunk + threadIdx.x, LEVELS - 1u);
  const auto prefetch_tracer = [&](unsigned q) { if (q < MEMBERS) { TRACER_INPUTS(PREFETCH) } };
  POINT_BODY
}
