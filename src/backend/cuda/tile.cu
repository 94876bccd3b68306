// A stage's shared memory. Its terms are those of stage.cu.

constexpr unsigned THREADS = 32 * TILE, POINTS = 16 * TILE, PART_ROWS = POINTS + 1 + ARRIVALS;
// Several tracers take two sets of parts in turn, and their tiles two metrics, which spares a barrier.
constexpr bool STREAMS = MEMBERS > 1;
constexpr unsigned SETS = STREAMS ? 2 : 1, RING_ROWS = TRACER_FIELDS * NODES + CELL_FIELDS * CELLS;

// The twin of one of `Tables` in the Rust source. Rows of arrays count reals, and places in shared memory count bytes.
// The nodes that the tile finishes come first. Unused entries are NONE.
constexpr unsigned NONE = ~0u;
struct alignas(16) Tile {
  unsigned first_element, elements, finished_nodes, neighbours, first_node, new_nodes, padding[2];
  unsigned node_rows[NODES], cell_rows[CELLS];
  ushort4 element_places[4 * TILE], finished_parts[NODES];
  real inverse_mass[NODES];
  unsigned departure_places[DEPARTURES], departure_slots[DEPARTURES], arrival_slots[ARRIVALS];
  unsigned short neighbour_places[TILE][NEIGHBOURS];
};

// Rows of 8 lanes. `StageCut` in the Rust source gives the size of all this.
struct Scratch {
  real common[COMMON_FIELDS * NODES + 1][8];
  real ring[RING * RING_ROWS + 1][8];
  // After its points, each part has a row of -0, which stands for a missing part: adding it changes no value.
  real parts[SETS * PARTS * PART_ROWS + 1][8];
  real metric[SETS * METRIC_TERMS * TILE + 1][16];
  Tile tiles[3];
};
static_assert(sizeof(Scratch) == SCRATCH_BYTES, "the Rust source has another layout");
