// What the statements of a stage's element call.
// A warp holds one element: 8 levels times 4 lines of constant xi, with 4 points to a thread.

template <class Value = real> DEVICE Value at_byte(const void* base, unsigned offset) { return *(const Value*)((const char*)base + offset); }

// Row i of the derivative matrix, in the order in which it meets the threads i ^ 1, i ^ 2, i ^ 3 and i.
__device__ const Quad DERIVATIVE_ROWS[4] = DERIVATIVE_ROW_VALUES;

DEVICE real partner(real f, unsigned line) { return __shfl_xor_sync(WHOLE_WARP, f, 8 * line); }

DEVICE real across_threads(const Quad& row, real diagonal, real f, real own, real onto) {
  return fma(own, diagonal, fma(partner(f, 3), row.z, fma(partner(f, 2), row.y, fma(partner(f, 1), row.x, onto))));
}

DEVICE real element_sum(real f) {
  f = f + partner(f, 1);
  return f + partner(f, 2);
}

struct Least { static DEVICE real of(real a, real b) { return b < a ? b : a; } };
struct Greatest { static DEVICE real of(real a, real b) { return b > a ? b : a; } };

template <class Extremum> DEVICE real element_extremum(real f) {
  f = Extremum::of(f, partner(f, 1));
  return Extremum::of(f, partner(f, 2));
}

// Each line of threads takes two of an element's first eight neighbours, and every fourth after.
struct Neighbourhood { unsigned own, first, second; };

template <class Extremum>
DEVICE real around(const real* cells, const Neighbourhood& near, const unsigned short* places, unsigned neighbours) {
  real f = Extremum::of(at_byte(cells, near.own), Extremum::of(at_byte(cells, near.first), at_byte(cells, near.second)));
  if (NEIGHBOURS > 8) {
    #pragma unroll 1
    for (unsigned i = 8; i < neighbours; i += 4) f = Extremum::of(f, at_byte(cells + threadIdx.x % 8, places[i]));
  }
  return element_extremum<Extremum>(f);
}

DEVICE Quad metric_line(const real* line) {
  Quad terms;
  read_line(line, terms.x, terms.y, terms.z, terms.w);
  return terms;
}

DEVICE Quad gather(const real* rows, uint4 at) {
  return {at_byte(rows, at.x), at_byte(rows, at.y), at_byte(rows, at.z), at_byte(rows, at.w)};
}

#define COMMON(input) gather(scratch.common[input * NODES], points)
#define OF_TRACER(input) gather(current + input * NODES * 8, points)
#define CELL_ROWS(input) (current + (TRACER_FIELDS * NODES + input * CELLS) * 8)
#define OWN_CELL(input) at_byte(CELL_ROWS(input), near.own)
#define AROUND(Extremum, input) around<Extremum>(CELL_ROWS(input), near, tile.neighbour_places[index] + line, tile.neighbours)
#define METRIC(first, terms, term) metric_line(metric + (first * TILE + index * terms + term) * 16 + 4 * line)
#define EMIT(part, point, value) parts[(part * PART_ROWS + point * 4) * 8 + threadIdx.x / 32 * 128 + threadIdx.x % 32] = value
#define POINT_ROW(point) (16 * element + 4 * point + line)
#define PUT(array, rows, point, value) if (has_element) (array)[place_of(POINT_ROW(point), k, rows)] = value
#define GATHER_AHEAD(name, value) const auto name##_of = [&](unsigned q) { return value; }; real name##_next = name##_of(0)
#define GATHERED(name) name##_next; name##_next = name##_of(min(q + 1, MEMBERS - 1))
#define KEEP(array, value) if (has_element && line == 0) opaque(array)[chunk * plan.cell_rows * 8 + 8 * element + lane] = value
