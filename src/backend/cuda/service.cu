// The backend's own kernels: transfers, time stamps and accounts.

// An array of either precision. Its twin is `Reals` in the Rust source.
struct Reals {
  void* start;
  u64 are_single;

  DEVICE double operator[](u64 i) const { return are_single ? ((const float*)start)[i] : ((const double*)start)[i]; }
  DEVICE void copy(u64 i, const Reals& from, u64 j) const {
    if (!are_single) ((double*)start)[i] = from[j];
    else ((float*)start)[i] = from.are_single ? ((const float*)from.start)[j] : (float)((const double*)from.start)[j];
  }
};

// The twin of `GpuTransfer` in the Rust source.
struct Transfer {
  Reals arena, buffer;
  const unsigned* list;
  u64 count, rows, member_length, members, levels, row_step, level_step, into_arena;
};

extern "C" __global__ void transfer(const Transfer t) {
  const u64 thread = blockIdx.x * (u64)blockDim.x + threadIdx.x, padded = (t.levels + 7) / 8 * 8;
  const u64 level = thread % padded, member = thread / padded % t.members, i = thread / padded / t.members;
  if (i >= t.count) return;
  const u64 value = member * t.member_length + (level / 8 * t.rows + (t.list ? t.list[i] : i)) * 8 + level % 8;
  const u64 entry = i * t.row_step + member * t.levels + min(level, t.levels - 1) * t.level_step;
  if (t.into_arena) t.arena.copy(value, t.buffer, entry);
  else if (level < t.levels) t.buffer.copy(entry, t.arena, value);
}

extern "C" __global__ void stamp(u64* time) { *time = nanoseconds(); }

// The ledger holds the account that is being charged, since when, and then each account's nanoseconds.
extern "C" __global__ void charge(u64* ledger, const u64 account) {
  const u64 now = nanoseconds();
  if (ledger[1] != 0) ledger[2 + ledger[0]] += now - ledger[1];
  ledger[0] = account;
  ledger[1] = now;
}
