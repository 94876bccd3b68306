// All that is written in PTX. A compiler for the host has to bring its own version of each function.
#ifdef __CUDACC_RTC__

DEVICE double rough_reciprocal(double x) {
  double y;
  asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(y) : "d"(x));
  return y;
}

DEVICE float rough_reciprocal(float x) {
  float y;
  asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(y) : "f"(x));
  return y;
}

// Hides how an address came about. The compiler would add a tracer's offset to each index, in 64 bits.
template <class Value> DEVICE Value* opaque(Value* address) {
  asm("" : "+l"(address));
  __builtin_assume(__isGlobal(address));
  return address;
}

// Whatever a register holds, at no cost.
template <class Value> DEVICE Value any_value() {
  Value value;
  if constexpr (sizeof(Value) == 8) asm("" : "=l"(*(u64*)&value));
  else asm("" : "=r"(*(unsigned*)&value));
  return value;
}

// Four adjacent values in shared memory. Volatile, so that they are read where they are used and do not fill the registers.
DEVICE void read_line(const double* line, double& x, double& y, double& z, double& w) {
  const unsigned address = __cvta_generic_to_shared(line);
  asm volatile("ld.shared.v2.f64 {%0, %1}, [%2];" : "=d"(x), "=d"(y) : "r"(address));
  asm volatile("ld.shared.v2.f64 {%0, %1}, [%2 + 16];" : "=d"(z), "=d"(w) : "r"(address));
}
DEVICE void read_line(const float* line, float& x, float& y, float& z, float& w) {
  const unsigned address = __cvta_generic_to_shared(line);
  asm volatile("ld.shared.v4.f32 {%0, %1, %2, %3}, [%4];" : "=f"(x), "=f"(y), "=f"(z), "=f"(w) : "r"(address));
}

// Fields pass through the L2 cache once, and are the first to leave it. The slots are used again and again, and are the last.
union PieceBits { uint4 words; Piece piece; };
DEVICE Piece read_piece(const real* from) { return PieceBits{__ldcs((const uint4*)from)}.piece; }
DEVICE void write_piece(real* to, Piece piece) {
  PieceBits bits;
  bits.piece = piece;
  __stcs((uint4*)to, bits.words);
}
DEVICE void write_slot(real* to, Piece piece) {
#if __CUDA_ARCH__ >= 800
  PieceBits bits;
  bits.piece = piece;
  u64 policy;
  asm("createpolicy.fractional.L2::evict_last.b64 %0, 1.0;" : "=l"(policy));
  asm volatile("st.global.L2::cache_hint.v4.b32 [%0], {%1, %2, %3, %4}, %5;"
               :: "l"(to), "r"(bits.words.x), "r"(bits.words.y), "r"(bits.words.z), "r"(bits.words.w), "l"(policy) : "memory");
#else
  *(Piece*)to = piece;
#endif
}

// Copies to shared memory, which have arrived once all but the last PENDING groups have been awaited.
#if __CUDA_ARCH__ >= 800
DEVICE void copy_piece(void* to, const void* from) {
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" :: "r"((unsigned)__cvta_generic_to_shared(to)), "l"(from));
}
DEVICE void end_copy_group() { asm volatile("cp.async.commit_group;" ::: "memory"); }
template <int PENDING> DEVICE void await_copies() { asm volatile("cp.async.wait_group %0;" :: "n"(PENDING) : "memory"); }
#else
DEVICE void copy_piece(void* to, const void* from) { *(uint4*)to = __ldcg((const uint4*)from); }
DEVICE void end_copy_group() {}
template <int PENDING> DEVICE void await_copies() {}
#endif

// These start memory on its way to the L2 cache.
DEVICE void prefetch(const void* address) { asm volatile("prefetch.global.L2 [%0];" :: "l"(address)); }
DEVICE void prefetch_bytes(const void* first, unsigned bytes) {
#if __CUDA_ARCH__ >= 900
  u64 policy;
  asm("createpolicy.fractional.L2::evict_first.b64 %0, 1.0;" : "=l"(policy));
  if (bytes > 0) asm volatile("cp.async.bulk.prefetch.L2.global.L2::cache_hint [%0], %1, %2;" :: "l"(first), "r"(bytes), "l"(policy));
#endif
}

// A kernel may start while the one before it still runs. Until it has awaited that one, it reads only what no kernel writes.
// What it reads later depends on `index`, which keeps the compiler from moving a read of unchanging memory ahead of the wait.
DEVICE unsigned await_earlier_kernel(unsigned index) {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" : "+r"(index) :: "memory");
#endif
  return index;
}
DEVICE void let_next_kernel_start() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.launch_dependents;");
#endif
}

DEVICE u64 nanoseconds() {
  u64 now;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
  return now;
}

#define SHARED_MEMORY extern __shared__ __align__(128) char shared_memory[]

#endif
