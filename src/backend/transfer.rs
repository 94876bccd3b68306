//! Copies between the arena and contiguous buffers: halo messages, and whole fields.

use super::memory::Memory;
use super::program::{Passage, Program, Task, Work};
use crate::halo::{Peer, Plan};
use crate::kernel::{Field, Place, Precision, Space};
use crate::parallel::Message;

/// A list of rows that a transfer follows, by its place in [`row_lists`].
#[derive(Clone, Copy, Debug)]
pub(super) struct Rows(pub usize);

/// Every node, in the mesh's order; and then what each route sends, and what it receives.
pub(super) fn row_lists(plan: &Plan) -> impl Iterator<Item = &[u32]> {
    let of_routes = plan.routes().flat_map(|route| [&route.send_rows, &route.receive_rows]);
    std::iter::once(&plan.tiling.node_rows).chain(of_routes).map(Vec::as_slice)
}

impl Rows {
    const NODES: Self = Self(0);

    pub fn of(self, plan: &Plan) -> &[u32] {
        row_lists(plan).nth(self.0).expect("the plan has the list")
    }
}

/// Places in [`Plan::routes`]. The rings' follow the tiers'.
const PARTS: usize = 0;
const CELLS: usize = 1;
const FIRST_TIER: usize = 2;

/// Pairs `count` rows of some adjacent arrays with a buffer, where entry i of the list, member m
/// and level k lie at `buffer_offset + i·row_step + m·levels + k·level_step`. Buffers hold no
/// padding lanes; a copy into the arena fills them from the last level.
#[derive(Clone, Copy, Debug)]
pub(super) struct Transfer {
    /// `None` takes the rows in their own order.
    pub list: Option<Rows>,
    pub count: usize,
    /// Offsets and steps count the values of their own side. The host's are doubles, and a message's are the array's.
    pub precision: Precision,
    pub buffer_precision: Precision,
    pub arena_offset: usize,
    /// The rows of an array, and the step from one member to the next.
    pub rows: usize,
    pub member_length: usize,
    pub members: usize,
    pub levels: usize,
    pub buffer_offset: usize,
    pub row_step: usize,
    pub level_step: usize,
}

impl Transfer {
    /// A field, as `[level][node of the mesh]` or `[level][entry of the list]`.
    pub fn field(field: Field, memory: &Memory) -> Self {
        let array = memory.array(field.0);
        let count = memory.shape.own_rows(array.space);
        Self {
            list: (array.space == Space::Nodes).then_some(Rows::NODES),
            count,
            precision: array.precision,
            buffer_precision: Precision::Double,
            arena_offset: field.0.offset,
            rows: field.0.rows as usize,
            member_length: memory.member_length(array),
            members: 1,
            levels: field.levels(),
            buffer_offset: 0,
            row_step: 1,
            level_step: count,
        }
    }
}

/// All that crosses rank borders in one launch.
#[derive(Default)]
pub(super) struct Exchange {
    pub packs: Vec<Transfer>,
    pub unpacks: Vec<Transfer>,
    pub messages: Vec<Message>,
    /// The lengths of the send and receive buffers. Those and the messages count words of 8 bytes, and each row fills whole words.
    pub sent: usize,
    pub received: usize,
}

impl Exchange {
    pub fn new(program: &Program, task: &Task, plan: &Plan) -> Self {
        let (usage, shape, mut exchange) = (&task.usage, &program.shape, Self::default());
        let each_row = |arena_offset, rows, member_length, members, levels| Transfer {
            list: None,
            count: 0,
            precision: shape.precision,
            buffer_precision: shape.precision,
            arena_offset,
            rows,
            member_length,
            members,
            levels,
            buffer_offset: 0,
            row_step: usize::next_multiple_of(members * levels, 8 / shape.precision.bytes()),
            level_step: 1,
        };
        let whole = |place: Place| {
            let (length, levels) = (program.member_length(program.array(place)), place.levels as usize);
            each_row(place.offset, place.rows as usize, length, program.members(place), levels)
        };
        if usage.parts > 0 {
            let (rows, length) = (shape.rows(Space::Slots), shape.length(Space::Slots));
            let parts =
                each_row(program.parts_offset(), rows, length, usage.parts * usage.members, usage.levels);
            exchange.add(parts, plan, PARTS, false);
        }
        for access in &usage.accesses {
            let (route, is_reversed) = match task.work {
                Work::Exchange(Passage::ToRings(depth)) => (FIRST_TIER + plan.tree.len() + depth - 1, false),
                Work::Exchange(Passage::UpFrom(tier)) => (FIRST_TIER + tier, false),
                Work::Exchange(Passage::DownTo(tier)) => (FIRST_TIER + tier, true),
                _ if access.published => (CELLS, false),
                _ => continue,
            };
            exchange.add(whole(access.place), plan, route, is_reversed);
        }
        exchange
    }

    fn add(&mut self, transfer: Transfer, plan: &Plan, route: usize, is_reversed: bool) {
        let peers = &plan.routes().nth(route).expect("the plan has the route").peers;
        if peers.is_empty() {
            return;
        }
        let per_word = 8 / transfer.precision.bytes();
        let (tag, width, out) =
            (self.packs.len() as i32, transfer.row_step / per_word, usize::from(is_reversed));
        let [outgoing, incoming] = [out, 1 - out].map(|end| Rows(1 + 2 * route + end));
        let [sent, received] = [outgoing, incoming].map(|list| list.of(plan).len());
        self.packs.push(Transfer {
            list: Some(outgoing),
            count: sent,
            buffer_offset: self.sent * per_word,
            ..transfer
        });
        self.unpacks.push(Transfer {
            list: Some(incoming),
            count: received,
            buffer_offset: self.received * per_word,
            ..transfer
        });
        self.messages.extend(peers.iter().map(|Peer { rank, send, receive }| {
            let (send, receive) = if is_reversed { (receive, send) } else { (send, receive) };
            Message {
                peer: *rank,
                tag: Message::FIRST_TAG + tag,
                send: self.sent + send.start * width..self.sent + send.end * width,
                receive: self.received + receive.start * width..self.received + receive.end * width,
            }
        }));
        self.sent += sent * width;
        self.received += received * width;
    }
}
