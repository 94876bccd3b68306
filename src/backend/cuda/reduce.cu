// Reductions. TEAMS_PER_TERM teams share each term; kernel/reduction.rs says what a term is.

enum Kind : unsigned { SUM, HASH, LEAST, GREATEST };

// The twin of `GpuTerm` in the Rust source. `other` is a sum's weights, or the levels of an extremum's values.
struct Term {
  Reals values, other;
  u64* results;
  Kind kind;
  unsigned salt, levels, lanes;
};

DEVICE u64 warp_sum(u64 x) {
  for (int distance = 16; distance > 0; distance /= 2) x += __shfl_xor_sync(WHOLE_WARP, x, distance);
  return x;
}

DEVICE u64 mix(u64 x) {
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9ull;
  x = (x ^ (x >> 27)) * 0x94d049bb133111ebull;
  return x ^ (x >> 31);
}

// Adds each thread's term to the digits of an `ExactSum`. Threads that reach the same digits add up first.
DEVICE void add_exactly(u64* digits, double term) {
  const u64 bits = __double_as_longlong(term), fraction = bits & ((1ull << 52) - 1);
  const unsigned exponent = bits >> 52 & 0x7ff, shift = max(exponent, 1u) - 1, within = shift % 32;
  const u64 mantissa = exponent == 0 ? fraction : fraction | 1ull << 52, low = mantissa << within;
  const u64 pieces[3] = {low & 0xffffffffull, low >> 32, mantissa >> 32 >> (32 - within)};
  if (exponent == 0x7ff) atomicAdd(digits + SUM_DIGITS, 1ull);
  unsigned first_digit = exponent == 0x7ff || mantissa == 0 ? SUM_DIGITS : shift / 32;
  while (const unsigned waiting = __ballot_sync(WHOLE_WARP, first_digit < SUM_DIGITS)) {
    const unsigned digit = __shfl_sync(WHOLE_WARP, first_digit, __ffs(waiting) - 1);
    for (int i = 0; i < 3; i++) {
      const u64 sum = warp_sum(first_digit != digit ? 0 : bits >> 63 ? -pieces[i] : pieces[i]);
      if (threadIdx.x % 32 == 0) atomicAdd(digits + digit + i, sum);
    }
    if (first_digit == digit) first_digit = SUM_DIGITS;
  }
}

// The twin of `candidate` in the Rust source.
struct Candidate {
  u64 rank, place;

  DEVICE void meet(Candidate other) {
    if (other.rank < rank || (other.rank == rank && other.place < place)) *this = other;
  }

  DEVICE void meet(double value, u64 id, u64 level) {
    const u64 bits = __double_as_longlong(value + 0.0);
    meet({value != value ? 0 : bits >> 63 ? ~bits : bits | 1ull << 63, level << 40 | id});
  }

  DEVICE void meet_warp() {
    for (int distance = 16; distance > 0; distance /= 2)
      meet({__shfl_xor_sync(WHOLE_WARP, rank, distance), __shfl_xor_sync(WHOLE_WARP, place, distance)});
  }
};

// Each team leaves a candidate of its own, and the host takes the best.
extern "C" __global__ void reduce(const Plan plan, const Term* terms) {
  SHARED_MEMORY;
  const Term term = terms[blockIdx.x / TEAMS_PER_TERM];
  const unsigned team = blockIdx.x % TEAMS_PER_TERM, rows_per_team = blockDim.x / term.lanes, lane = threadIdx.x % term.lanes;
  Candidate best = {~0ull, ~0ull};
  u64 hash = 0;
  // A team adds up first, since atomics on one address in the device's memory take turns.
  u64* const digits = (u64*)shared_memory;
  if (term.kind == SUM) {
    if (threadIdx.x <= SUM_DIGITS) digits[threadIdx.x] = 0;
    __syncthreads();
  }
  for (unsigned first = team * rows_per_team; first < plan.nodes; first += TEAMS_PER_TERM * rows_per_team) {
    const unsigned row = first + threadIdx.x / term.lanes;
    const u64 id = row < plan.nodes ? plan.node_ids[row] : FOREIGN;
    if (term.kind == SUM) {
      add_exactly(digits, id & FOREIGN ? 0.0 : term.other[row] * term.values[row]);
    } else if (!(id & FOREIGN)) {
      #pragma unroll 3
      for (unsigned level = lane; level < term.levels; level += 8) {
        const double value = term.values[(level / 8 * plan.node_rows + row) * term.lanes + lane];
        if (term.kind == HASH) hash += mix(mix((u64)term.salt << 52 | id << 12 | level) ^ __double_as_longlong(value));
        else best.meet(term.kind == LEAST ? value : -value, id, term.other.start ? (u64)term.other[row] : level);
      }
    }
  }
  if (term.kind == HASH) {
    hash = warp_sum(hash);
    if (threadIdx.x % 32 == 0) atomicAdd(term.results, hash);
  } else if (term.kind == SUM) {
    __syncthreads();
    if (threadIdx.x <= SUM_DIGITS && digits[threadIdx.x] != 0) atomicAdd(term.results + threadIdx.x, digits[threadIdx.x]);
  } else {
    Candidate* const of_warps = (Candidate*)shared_memory;
    best.meet_warp();
    if (threadIdx.x % 32 == 0) of_warps[threadIdx.x / 32] = best;
    __syncthreads();
    if (threadIdx.x == 0) {
      for (unsigned warp = 1; warp < blockDim.x / 32; warp++) best.meet(of_warps[warp]);
      ((Candidate*)term.results)[team] = best;
    }
  }
}

// The twin of `WindowSum` in the Rust source.
struct Window {
  long long top, digits[4];

  static DEVICE Window of(double term) {
    const u64 bits = __double_as_longlong(term), fraction = bits & ((1ull << 52) - 1), mask = (1 << 27) - 1;
    const unsigned exponent = bits >> 52 & 0x7ff, shift = max(exponent, 1u) - 1, within = shift % 27;
    if (exponent == 0x7ff) return {1 << 10, {}};
    const u64 mantissa = exponent == 0 ? fraction : fraction | 1ull << 52;
    const auto digit = [&](u64 shifted) { return (long long)(bits >> 63 ? -(shifted & mask) : shifted & mask); };
    return {shift / 27 + 2, {digit(mantissa >> (54 - within)), digit(mantissa >> (27 - within)), digit(mantissa << within), 0}};
  }

  DEVICE void raise(long long to) {
    for (int step = 0; step < 4 && top + step < to; step++) digits[3] = digits[2], digits[2] = digits[1], digits[1] = digits[0], digits[0] = 0;
    top = max(top, to);
  }

  DEVICE void merge(Window other) {
    raise(other.top), other.raise(top);
    for (int i = 0; i < 4; i++) digits[i] += other.digits[i];
  }
};

// `rows` are those of the array, and those that count.
struct Sums {
  Reals values;
  Window* results;
  u64 member_length, rows[2], levels, levels_per_group, groups, teams_per_sum;
};

extern "C" __global__ void sums(const Sums s) {
  SHARED_MEMORY;
  Window* const of_threads = (Window*)shared_memory;
  const unsigned teams = s.teams_per_sum, sum = blockIdx.x / teams, first = sum % (unsigned)s.groups * s.levels_per_group;
  const unsigned end = min(first + s.levels_per_group, s.levels);
  const u64 member = sum / (unsigned)s.groups * s.member_length;
  Window own = {};
  for (unsigned row = blockIdx.x % teams * blockDim.x + threadIdx.x; row < s.rows[1]; row += teams * blockDim.x) {
    const auto of_row = [&](const auto* values) {
      double total = 0;
      #pragma unroll 24
      for (unsigned level = first; level < end; level++) total += values[place_of(row, level, s.rows[0])];
      return total;
    };
    own.merge(Window::of(s.values.are_single ? of_row((const float*)s.values.start + member) : of_row((const double*)s.values.start + member)));
  }
  for (unsigned half = blockDim.x / 2; half > 0; half /= 2) {
    if (threadIdx.x / half == 1) of_threads[threadIdx.x] = own;
    __syncthreads();
    if (threadIdx.x < half) own.merge(of_threads[threadIdx.x + half]);
  }
  if (threadIdx.x == 0) s.results[blockIdx.x] = own;
}
