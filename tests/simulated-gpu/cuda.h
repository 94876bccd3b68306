// The part of CUDA C that Isobar's kernels use, and the functions of ptx.cu, for a host's C++ compiler.
// It includes no standard header, which keeps each of a hundred compilations short.

#include "team.h"

static Team* running;

#define __global__
#define __device__
#define __constant__ static const
#define __forceinline__ inline
#define __noinline__
#define threadIdx running->thread
#define blockIdx running->block
#define blockDim running->block_size
#define gridDim running->grid_size
#define SHARED_MEMORY char* const shared_memory = running->shared_memory

typedef __SIZE_TYPE__ size_t;
typedef unsigned long long u64;
struct alignas(8) uint2 { unsigned x, y; };
struct alignas(16) uint4 { unsigned x, y, z, w; };
struct alignas(8) ushort4 { unsigned short x, y, z, w; };

template <class To, class From> inline To bits_as(From from) {
  To to = 0;
  __builtin_memcpy(&to, &from, sizeof(From) < sizeof(To) ? sizeof(From) : sizeof(To));
  return to;
}

inline double __longlong_as_double(u64 bits) { return bits_as<double>(bits); }
inline long long __double_as_longlong(double x) { return bits_as<long long>(x); }
inline float __uint_as_float(unsigned bits) { return bits_as<float>(bits); }
inline unsigned __float_as_uint(float x) { return bits_as<unsigned>(x); }
inline int __double2hiint(double x) { return bits_as<u64>(x) >> 32; }
inline int __double2loint(double x) { return bits_as<unsigned>(x); }
inline double __hiloint2double(unsigned high, unsigned low) { return bits_as<double>((u64)high << 32 | low); }
inline int __double2int_rz(double x) { return x >= 2147483647.0 ? 2147483647 : x > -2147483648.0 ? (int)x : -2147483647 - 1; }
inline int __float2int_rz(float x) { return __double2int_rz(x); }
inline int __ffs(unsigned bits) { return __builtin_ffs(bits); }

inline double fma(double a, double b, double c) { return __builtin_fma(a, b, c); }
inline double sqrt(double x) { return __builtin_sqrt(x); }
inline double fabs(double x) { return __builtin_fabs(x); }
inline float fma(float a, float b, float c) { return __builtin_fmaf(a, b, c); }
inline float sqrt(float x) { return __builtin_sqrtf(x); }
inline float fabs(float x) { return __builtin_fabsf(x); }
template <class A, class B> inline auto min(A a, B b) -> decltype(a + b) { return b < a ? b : a; }
template <class A, class B> inline auto max(A a, B b) -> decltype(a + b) { return b > a ? b : a; }

template <class T> inline T __ldg(const T* address) { return *address; }
template <class T> inline T __ldcg(const T* address) { return *address; }
inline void atomicAdd(u64* total, u64 term) { *total += term; }
inline void atomicAdd(unsigned* total, unsigned term) { *total += term; }
inline unsigned atomicSub(unsigned* total, unsigned term) { return (*total -= term) + term; }
inline void atomicMin(u64* least, u64 value) { *least = min(*least, value); }

// Each place in the source at which threads meet has a number of its own.
#define __syncthreads() running->meet_team(false, __COUNTER__)
#define __syncthreads_or(flag) running->meet_team(flag, __COUNTER__)
#define __shfl_sync(mask, value, lane) shuffle(value, lane, __COUNTER__)
#define __shfl_xor_sync(mask, value, distance) shuffle(value, threadIdx.x % 32 ^ (distance), __COUNTER__)
#define __ballot_sync(mask, vote) ballot(vote, __COUNTER__)
#define __any_sync(mask, vote) (ballot(vote, __COUNTER__) != 0)

template <class T> inline T shuffle(T value, unsigned lane, int site) {
  return bits_as<T>(running->meet_warp(bits_as<u64>(value), site)[lane]);
}

inline unsigned ballot(bool vote, int site) {
  const u64* votes = running->meet_warp(vote, site);
  unsigned bits = 0;
  for (unsigned lane = 0; lane < 32; lane++) bits |= votes[lane] << lane;
  return bits;
}

// As rcp.approx.ftz.f64, it takes and gives the upper words alone.
inline double rough_reciprocal(double x) {
  return __hiloint2double(__double2hiint(1.0 / __hiloint2double(__double2hiint(x), 0)), 0);
}

inline float rough_reciprocal(float x) { return 1.0f / x; }

template <class T> inline void read_line(const T* line, T& x, T& y, T& z, T& w) { x = line[0], y = line[1], z = line[2], w = line[3]; }
inline void copy_piece(void* to, const void* from) { running->start_copy(to, from, 16); }
#define read_piece(from) (*(const Piece*)(from))
#define write_piece(to, piece) (*(Piece*)(to) = piece)
template <class T> inline T any_value() { return bits_as<T>(~0ull); }
#define write_slot write_piece
template <class T> inline T* opaque(T* address) { return address; }
inline void end_copy_group() { running->end_copy_group(); }
template <int PENDING> inline void await_copies() { running->await_copies(PENDING); }
inline unsigned await_earlier_kernel(unsigned index) { return index; }
inline void let_next_kernel_start() {}
inline void prefetch(const void*) {}
inline void prefetch_bytes(const void*, unsigned) {}

// A microsecond passes between any two readings.
inline u64 nanoseconds() {
  static u64 now;
  return now += 1000;
}

template <auto FUNCTION> struct Entry;
template <class... Parameter, void (*FUNCTION)(Parameter...)> struct Entry<FUNCTION> {
  static constexpr unsigned sizes[] = {sizeof(Parameter)..., 0};

  template <unsigned... PLACE> static void call(Team* team, void** arguments) {
    if constexpr (sizeof...(PLACE) < sizeof...(Parameter)) {
      call<PLACE..., sizeof...(PLACE)>(team, arguments);
    } else {
      running = team;
      FUNCTION(*(Parameter*)arguments[PLACE]...);
    }
  }
};

// `compile` puts this before each kernel.
#define EXPORT(name, ...) \
  extern "C" void name(__VA_ARGS__); \
  extern "C" __attribute__((visibility("default"))) const Kernel kernel_##name = {Entry<name>::call<>, Entry<name>::sizes};
