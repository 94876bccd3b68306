// What the statements of a stage's node call, and the kernel of the rim.

DEVICE Piece operator+(Piece a, Piece b) {
  EACH_IN_PIECE a.at[within] = a.at[within] + b.at[within];
  return a;
}

// A thread finishes the piece of a node that lies at `start` in the chunk, from `node_inputs` and `sums`.
#define IN_CHUNK(array) opaque((array) + chunk * plan.node_rows * 8)
#define EACH_PART _Pragma("unroll") for (int part = 0; part < PARTS; part++)
#define LOAD_NODE_INPUT(input, array) node_inputs[input] = read_piece(IN_CHUNK(array) + start);
#define NODE_INPUT(input) node_inputs[input].at[within]
#define SUM_OF_PARTS(part) sums[part].at[within]
#define NODE_RESULT(result) node_results[result].at[within]
#define STORE_NODE_RESULT(result, array) write_piece(IN_CHUNK(array) + start, node_results[result]);
#define FINISH_PIECE \
  Piece node_results[RESULT_FIELDS + 1]; \
  EACH_IN_PIECE { \
    const unsigned here = chunk * plan.node_rows * 8 + start + within, k = 8 * chunk + piece + within; \
    NODE_BODY \
  } \
  NODE_RESULTS(STORE_NODE_RESULT)

#if PARTS > 0
// Finishes the nodes that no team could. Each is its row, its first slot and its number of slots.
// It runs backward, to meet what the cache still holds.
extern "C" __global__ void rim(const Plan plan, const uint4* nodes, const unsigned count PARAMETERS) {
  const unsigned team = gridDim.x - 1 - blockIdx.x, q = team % MEMBERS;
  const unsigned chunk = team / MEMBERS % CHUNKS, piece = threadIdx.x % PIECES * WIDTH;
  const unsigned index = team / (MEMBERS * CHUNKS) * (blockDim.x / PIECES) + threadIdx.x / PIECES;
  let_next_kernel_start();
  if (index >= count) return;
  const uint4 node = __ldg(nodes + index);
  const real inverse_mass = __ldg(plan.inverse_mass + node.x);
  const unsigned row = await_earlier_kernel(node.x), start = row * 8 + piece;
  const real* const slots = plan.slots + q * PARTS * plan.slots_length + (chunk * plan.slot_rows + node.y) * 8 + piece;

  Piece node_inputs[NODE_FIELDS + 1], sums[PARTS], nothing;
  NODE_INPUTS(LOAD_NODE_INPUT)
  // Adding -0 for a missing part changes no value.
  EACH_IN_PIECE nothing.at[within] = -0.0;
  EACH_PART {
    const auto slot = [&](unsigned i) { return i < node.z ? read_piece(slots + part * plan.slots_length + 8 * i) : nothing; };
    sums[part] = slot(0) + slot(1) + slot(2) + slot(3);
  }
  #pragma unroll 1
  for (unsigned i = 4; i < node.z; i++) EACH_PART sums[part] = sums[part] + read_piece(slots + part * plan.slots_length + 8 * i);
  FINISH_PIECE
}
#endif
