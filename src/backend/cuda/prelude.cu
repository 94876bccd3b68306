// What every kernel starts with. Arrays with levels are [chunk][row][lane], 8 lanes to a chunk.

typedef unsigned long long u64;

#define DEVICE __device__ __forceinline__
#define WHOLE_WARP 0xffffffffu
#define REPEAT(most) _Pragma("unroll 1") for (int turn = 0; turn < most; turn++)

// The twin of `GpuPlan` in the Rust source.
struct Plan {
  const u64* node_ids;
  const real* inverse_mass;
  real* slots;
  u64* alarm;
  u64 slots_length;
  unsigned node_rows, cell_rows, slot_rows, nodes;
};

constexpr u64 FOREIGN = 1ull << 63;

DEVICE void sound_alarm(u64* alarm, unsigned code, u64 number, int level) {
  const u64 word = (u64)code << 52 | number << 12 | level;
  if (word < *(volatile u64*)alarm) atomicMin(alarm, word);
}

// A row's 8 lanes are moved in pieces of 16 bytes.
constexpr unsigned ROW_BYTES = 8 * sizeof(real), PIECES = ROW_BYTES / 16, WIDTH = 8 / PIECES;
struct alignas(16) Piece { real at[WIDTH]; };
#define EACH_IN_PIECE _Pragma("unroll") for (unsigned within = 0; within < WIDTH; within++)

#ifdef LITERALS
__constant__ real literals[] = {LITERALS 0};
#endif

// An index, held from 0 up to but without `end`.
DEVICE unsigned held(int index, int end) { return max(min(index, end - 1), 0); }
DEVICE unsigned place_of(unsigned row, unsigned level, unsigned rows) { return (level / 8 * rows + row) * 8 + level % 8; }

DEVICE int truncated(double x) { return __double2int_rz(x); }
DEVICE int truncated(float x) { return __float2int_rz(x); }

DEVICE double exponent(double x) { return __hiloint2double(0x43300000, (unsigned)__double2hiint(x) >> 20) - 4503599627371519.0; }
DEVICE float exponent(float x) { return __uint_as_float(0x4b000000 | __float_as_uint(x) >> 23) - 8388735.0f; }

DEVICE double exp2_whole(double n) { return __hiloint2double((unsigned)__double2loint(n + 4503599627371519.0) << 20, 0); }
DEVICE float exp2_whole(float n) { return __uint_as_float(__float_as_uint(n + 8388735.0f) << 23); }

// In ptx.cu.
DEVICE double rough_reciprocal(double x);
DEVICE float rough_reciprocal(float x);

// Newton's method from the hardware's estimate. The last step rounds correctly (Markstein, 1990)
// unless the mantissa is all ones; there the estimate's low word tips it the right way.
DEVICE double reciprocal(double x) {
  double y = __hiloint2double(__double2hiint(rough_reciprocal(x)), __double2hiint(x) + 0x300402);
  double error = fma(-x, y, 1.0);
  y = fma(y, fma(error, error, error), y);
  return fma(y, fma(-x, y, 1.0), y);
}
// The same steps as CUDA's own correctly rounded reciprocal takes within our sizes.
DEVICE float reciprocal(float x) {
  const float y = rough_reciprocal(x);
  return fma(y, fma(-x, y, 1.0f), y);
}

struct Quad { real x, y, z, w; };
