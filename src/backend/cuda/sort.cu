// A counting sort of the roster's entries. Each bin's count becomes its end by a scan, and then its start as it is filled.

// The twin of `GpuSorting` in the Rust source. `padded` takes in the spare lanes.
struct Sorting {
  const double* keys;
  double* order;
  unsigned* starts;
  u64 count, padded, bins;

  DEVICE unsigned* bin(u64 entry) const { return starts + held(truncated(keys[entry]), bins); }
};

DEVICE u64 thread_number() { return blockIdx.x * (u64)blockDim.x + threadIdx.x; }

extern "C" __global__ void count_keys(const Sorting s) {
  if (thread_number() < s.count) atomicAdd(s.bin(thread_number()), 1u);
}

// One tier of the scan of Brent and Kung (1982), among the bins that end a stretch of `stride`. A thread has SCAN_GROUP
// of them. On the way up it sums them, and on the way down it gives all but the last what lies before its group.
extern "C" __global__ void scan_bins(const Sorting s, const u64 stride, const u64 is_down) {
  const u64 group = thread_number(), first = (group * SCAN_GROUP + 1) * stride - 1;
  if (first >= s.bins || (is_down && group == 0)) return;
  unsigned counts[SCAN_GROUP], before = is_down ? s.starts[first - stride] : 0;
  const auto is_own = [&](unsigned i) { return first + i * stride < s.bins && i + is_down < SCAN_GROUP; };
#pragma unroll
  for (unsigned i = 0; i < SCAN_GROUP; i++) counts[i] = is_own(i) ? s.starts[first + i * stride] : 0;
#pragma unroll
  for (unsigned i = 0; i < SCAN_GROUP; i++) {
    if (is_own(i)) s.starts[first + i * stride] = before + counts[i];
    if (!is_down) before += counts[i];
  }
}

extern "C" __global__ void fill_bins(const Sorting s) {
  const u64 entry = thread_number();
  if (entry < s.count) s.order[atomicSub(s.bin(entry), 1u) - 1] = entry;
  else if (entry < s.padded) s.order[entry] = -1;
}
