// The frame around a stage. A team walks some tiles in one chunk of levels, and every tracer of each: a *turn*.
//
// What the elements read is copied to shared memory ahead of them, asynchronously, each node once: the next tile's
// metric and its fields common to all tracers, a ring of the next few turns' own fields, and the tables of two tiles.
// A node that the team's tiles share is finished by the last of them. The earlier parts wait in slots, and *arrive* there.

// Shares out `count` items, of at most `most`, with `width` adjacent threads to each.
#define SHARE(item, count, most, width) \
  _Pragma("unroll") for (unsigned round = 0; round < ((most) * width + THREADS - 1) / THREADS; round++) \
    if (const unsigned item = round * (THREADS / width) + threadIdx.x / width; item < (count))

// A thread's entries of a table of rows, of each of which it moves a piece. Some tables start at the last warp,
// so that no warp has a part in all the work.
template <class Entry, unsigned LENGTH, bool FROM_LAST = false> struct Entries {
  static constexpr unsigned AT_ONCE = THREADS / PIECES, ROUNDS = (LENGTH + AT_ONCE - 1) / AT_ONCE;
  Entry of[ROUNDS];

  static DEVICE unsigned index(unsigned round) {
    return round * AT_ONCE + (FROM_LAST ? THREADS - 32 - threadIdx.x / 32 * 32 + threadIdx.x % 32 : threadIdx.x) / PIECES;
  }
  DEVICE Entries(const Entry* table, unsigned count = LENGTH, Entry otherwise = NONE) {
    #pragma unroll
    for (unsigned round = 0; round < ROUNDS; round++) of[round] = index(round) < count ? table[index(round)] : otherwise;
  }
};
typedef Entries<unsigned, NODES, true> NodeRows;
typedef Entries<unsigned, CELLS> CellRows;
typedef Entries<unsigned, ARRIVALS> Arrivals;

// `start` is that of the thread's piece of row `i`.
#define EACH_ROW(rows) \
  _Pragma("unroll") for (unsigned round = 0; round < rows.ROUNDS; round++) \
    if (const unsigned i = rows.index(round), start = rows.of[round] + piece; rows.of[round] != NONE)

// `extent` is the number of tiles, and of those that one team walks.
extern "C" __global__ void tiles(const Plan plan, const Tile* all_tiles, const uint2 extent PARAMETERS) {
  SHARED_MEMORY;
  Scratch& scratch = *(Scratch*)shared_memory;
  const unsigned chunk = blockIdx.x % CHUNKS, first_tile = blockIdx.x / CHUNKS * extent.y, walked = min(extent.y, extent.x - first_tile);
  const unsigned lane = threadIdx.x % 8, line = threadIdx.x / 8 % 4, piece = threadIdx.x % PIECES * WIDTH, k = 8 * chunk + lane;
  const auto slots = [&](unsigned q, unsigned part) {
    return opaque(plan.slots + ((q * PARTS + part) * plan.slots_length + chunk * plan.slot_rows * 8));
  };

  const auto fetch_tables = [&](unsigned step) {
    if (step < walked)
      SHARE(i, sizeof(Tile) / 16, sizeof(Tile) / 16, 1) copy_piece((Piece*)&scratch.tiles[step % 3] + i, (const Piece*)(all_tiles + first_tile + step) + i);
  };
  #define COPY_NODES(input, array) copy_piece(to + (input * NODES + i) * 8, IN_CHUNK(array) + start);
  #define COPY_CELLS(input, array) copy_piece(to + (TRACER_FIELDS * NODES + input * CELLS + i) * 8, opaque((array) + chunk * plan.cell_rows * 8) + start);
  #define COPY_METRIC(first, terms, array) \
    SHARE(i, tile.elements * terms * 2 * PIECES, TILE * terms * 2 * PIECES, 1) \
      copy_piece(scratch.metric[(step % SETS * METRIC_TERMS + first) * TILE] + WIDTH * i, (array) + (size_t)tile.first_element * terms * 16 + WIDTH * i);
  // The nodes that a tile is the first to touch are adjacent, and are nearly those that it finishes.
  #define PREFETCH_NEW(input, array) prefetch_bytes((array) + (chunk * plan.node_rows + tile.first_node) * 8, ROW_BYTES * tile.new_nodes);
  const auto prefetch_node_inputs = [&](unsigned q, const Tile& tile) { if (threadIdx.x == THREADS / 2) { NODE_INPUTS(PREFETCH_NEW) } };
  const auto fetch_common = [&](unsigned step, const NodeRows& nodes) {
    const Tile& tile = scratch.tiles[step % 3];
    real* const to = scratch.common[0] + piece;
    EACH_ROW(nodes) { COMMON_INPUTS(COPY_NODES) }
    METRICS(COPY_METRIC)
  };
  const auto fetch_tracer = [&](unsigned q, unsigned slot, const NodeRows& nodes, const CellRows& cells) {
    real* const to = scratch.ring[slot * RING_ROWS] + piece;
    EACH_ROW(nodes) { TRACER_INPUTS(COPY_NODES) }
    EACH_ROW(cells) { CELL_INPUTS(COPY_CELLS) }
  };
  const auto fetch_arrivals = [&](unsigned q, unsigned set, const Arrivals& arrivals) {
    EACH_ROW(arrivals) EACH_PART copy_piece(scratch.parts[(set * PARTS + part) * PART_ROWS + POINTS + 1 + i] + piece, slots(q, part) + start);
  };

  let_next_kernel_start();
  fetch_tables(0);
  fetch_tables(1);
  end_copy_group();
  const Quad derivative = DERIVATIVE_ROWS[line];
  const real line_weight = line == 0 || line == 3 ? (real)1 : (real)5;
  SHARE(part, SETS * PARTS, SETS * PARTS, 8) scratch.parts[part * PART_ROWS + POINTS][lane] = -0.0;
  await_copies<0>();
  __syncthreads();
  await_earlier_kernel(0);
  fetch_common(0, scratch.tiles[0].node_rows);
  #pragma unroll 1
  for (unsigned q = 0; q < RING; q++) {
    fetch_tracer(q, q, scratch.tiles[0].node_rows, scratch.tiles[0].cell_rows);
    if (STREAMS) prefetch_node_inputs(q, scratch.tiles[0]);
    end_copy_group();
  }

  unsigned set = 0, slot = 0;
  #pragma unroll 1
  for (unsigned step = 0; step < walked; step++) {
    // After the last tile there is no next, and nothing is fetched for the one that stands in.
    const bool has_next = step + 1 < walked;
    const Tile &tile = scratch.tiles[step % 3], &next_tile = scratch.tiles[(step + has_next) % 3];
    // With several tracers, the turns' own waits cover all that later tiles need.
    if (!STREAMS || step == 0) {
      await_copies<RING - 1>();
      __syncthreads();
    }
    if (!STREAMS) {
      fetch_arrivals(0, set, tile.arrival_slots);
      end_copy_group();
      prefetch_node_inputs(0, tile);
    }

    // A warp without an element repeats the first, so that all meet the barriers. No node reads its parts.
    const bool has_element = threadIdx.x / 32 < tile.elements;
    const unsigned index = has_element ? threadIdx.x / 32 : 0, element = tile.first_element + index;
    const real* const metric = scratch.metric[step % SETS * METRIC_TERMS * TILE];
    const auto in_row = [&](unsigned place) { return place + (unsigned)sizeof(real) * lane; };
    const ushort4 listed = tile.element_places[4 * index + line];
    const uint4 points = {in_row(listed.x), in_row(listed.y), in_row(listed.z), in_row(listed.w)};
    const Neighbourhood near = {in_row(ROW_BYTES * index), in_row(tile.neighbour_places[index][line]), in_row(tile.neighbour_places[index][line + 4])};
    const unsigned finished_nodes = PARTS > 0 ? tile.finished_nodes : 0;
    ELEMENT_PRELUDE

    #pragma unroll 1
    for (unsigned q = 0; q < MEMBERS; q++) {
      real* const parts = scratch.parts[set * PARTS * PART_ROWS];
      const real* const current = scratch.ring[slot * RING_ROWS];
      ELEMENT_BODY

      // The tables are read, and the first nodes' own values travel, while the thread waits for the others.
      const bool has_next_tracer = q + 1 < MEMBERS, is_fetched_here = q + RING < MEMBERS;
      const Tile& fetched = is_fetched_here ? tile : next_tile;
      const NodeRows fetched_nodes(fetched.node_rows);
      const CellRows fetched_cells(fetched.cell_rows);
      const Arrivals arrivals((has_next_tracer ? tile : next_tile).arrival_slots);
      const Entries<unsigned, DEPARTURES, true> departures(tile.departure_slots), departure_places(tile.departure_places);
      const Entries<unsigned, NODES> finished(tile.node_rows, finished_nodes);
      const Entries<uint2, NODES> finished_parts((const uint2*)tile.finished_parts, finished_nodes, {});
      constexpr unsigned EARLY_ROUNDS = NODE_FIELDS > 6 ? 1 : 2;
      Piece early_inputs[EARLY_ROUNDS][NODE_FIELDS + 1] = {};
      EACH_ROW(finished) if (Piece* const node_inputs = early_inputs[round % EARLY_ROUNDS]; round < EARLY_ROUNDS) { NODE_INPUTS(LOAD_NODE_INPUT) }

      await_copies<(RING > 2 ? 1 : 0)>();
      __syncthreads();
      set = (set + 1) % SETS;
      if (STREAMS && (has_next_tracer || has_next)) fetch_arrivals(has_next_tracer ? q + 1 : 0, set, arrivals);
      if (RING > 2) end_copy_group();
      if (const unsigned later = is_fetched_here ? q + RING : q + RING - MEMBERS; is_fetched_here || has_next) {
        fetch_tracer(later, slot, fetched_nodes, fetched_cells);
        if (STREAMS) prefetch_node_inputs(later, fetched);
      }
      if (q == 0 && has_next) {
        fetch_common(step + 1, STREAMS ? NodeRows(next_tile.node_rows) : fetched_nodes);
        fetch_tables(step + 2);
      }
      end_copy_group();
      slot = slot + 1 == RING ? 0 : slot + 1;

#if PARTS > 0
      #define PART(place) at_byte<Piece>(parts + part * PART_ROWS * 8 + piece, place)
      EACH_ROW(departures) EACH_PART write_slot(slots(q, part) + start, PART(departure_places.of[round]));
      EACH_ROW(finished) {
        const unsigned row = start / 8;
        const uint2 places = finished_parts.of[round];
        const real inverse_mass = tile.inverse_mass[i];
        Piece* const node_inputs = early_inputs[round % EARLY_ROUNDS];
        if (round >= EARLY_ROUNDS) { NODE_INPUTS(LOAD_NODE_INPUT) }
        Piece sums[PARTS];
        EACH_PART sums[part] = PART(places.x & 0xffff) + PART(places.x >> 16);
        if (places.y != ROW_BYTES * POINTS * 0x10001) EACH_PART sums[part] = sums[part] + PART(places.y & 0xffff) + PART(places.y >> 16);
        FINISH_PIECE
      }
#endif
    }
  }
}
