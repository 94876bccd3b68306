// The backend's own kernels: transfers, time stamps and accounts.

// The twin of `GpuTransfer` in the Rust source.
struct Transfer {
  real* arena;
  real* buffer;
  const unsigned* list;
  u64 count, rows, member_length, members, levels, row_step, level_step, into_arena;
};

extern "C" __global__ void transfer(const Transfer t) {
  const u64 thread = blockIdx.x * (u64)blockDim.x + threadIdx.x, padded = (t.levels + 7) / 8 * 8;
  const u64 level = thread % padded, member = thread / padded % t.members, i = thread / padded / t.members;
  if (i >= t.count) return;
  real* const value = t.arena + member * t.member_length + (level / 8 * t.rows + (t.list ? t.list[i] : i)) * 8 + level % 8;
  real* const entry = t.buffer + i * t.row_step + member * t.levels + min(level, t.levels - 1) * t.level_step;
  if (t.into_arena) *value = *entry;
  else if (level < t.levels) *entry = *value;
}

extern "C" __global__ void stamp(u64* time) { *time = nanoseconds(); }

// The ledger holds the account that is being charged, since when, and then each account's nanoseconds.
extern "C" __global__ void charge(u64* ledger, const u64 account) {
  const u64 now = nanoseconds();
  if (ledger[1] != 0) ledger[2 + ledger[0]] += now - ledger[1];
  ledger[0] = account;
  ledger[1] = now;
}
