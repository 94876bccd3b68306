//! Copies between the arena and contiguous buffers: halo messages, and whole fields.

use super::memory::Memory;
use super::program::{Program, Task, Work};
use crate::halo::{Plan, Route};
use crate::kernel::{Field, Place, Space};
use crate::parallel::Message;

/// A list of rows that a transfer follows.
#[derive(Clone, Copy, Debug)]
pub(super) enum Rows {
    /// Every node, in the mesh's order.
    Nodes,
    PartsOut,
    PartsIn,
    CellsOut,
    CellsIn,
    RingsOut,
    RingsIn,
}

impl Rows {
    pub const ALL: [Self; 7] = [
        Self::Nodes,
        Self::PartsOut,
        Self::PartsIn,
        Self::CellsOut,
        Self::CellsIn,
        Self::RingsOut,
        Self::RingsIn,
    ];

    pub fn of(self, plan: &Plan) -> &[u32] {
        match self {
            Self::Nodes => &plan.tiling.node_rows,
            Self::PartsOut => &plan.parts.send_rows,
            Self::PartsIn => &plan.parts.receive_rows,
            Self::CellsOut => &plan.cells.send_rows,
            Self::CellsIn => &plan.cells.receive_rows,
            Self::RingsOut => &plan.rings.route.send_rows,
            Self::RingsIn => &plan.rings.route.receive_rows,
        }
    }
}

/// Pairs `count` rows of some adjacent arrays with a buffer, where entry i of the list, member m
/// and level k lie at `buffer_offset + i·row_step + m·levels + k·level_step`. Buffers hold no
/// padding lanes; a copy into the arena fills them from the last level.
#[derive(Clone, Copy, Debug)]
pub(super) struct Transfer {
    /// `None` takes the rows in their own order.
    pub list: Option<Rows>,
    pub count: usize,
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
            list: (array.space == Space::Nodes).then_some(Rows::Nodes),
            count,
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
    /// The lengths of the send and receive buffers.
    pub sent: usize,
    pub received: usize,
}

impl Exchange {
    pub fn new(program: &Program, task: &Task, plan: &Plan) -> Self {
        let (usage, shape, mut exchange) = (&task.usage, &program.shape, Self::default());
        let each_row = |arena_offset, rows, member_length, members| Transfer {
            list: None,
            count: 0,
            arena_offset,
            rows,
            member_length,
            members,
            levels: usage.levels,
            buffer_offset: 0,
            row_step: members * usage.levels,
            level_step: 1,
        };
        let whole = |place: Place| {
            each_row(
                place.offset,
                place.rows as usize,
                program.member_length(program.array(place)),
                usage.members,
            )
        };
        if usage.parts > 0 {
            let (rows, length) = (shape.rows(Space::Slots), shape.length(Space::Slots));
            let parts = each_row(program.parts_offset, rows, length, usage.parts * usage.members);
            exchange.add(parts, [Rows::PartsOut, Rows::PartsIn], &plan.parts);
        }
        for access in usage.accesses.iter().filter(|access| access.published) {
            exchange.add(whole(access.place), [Rows::CellsOut, Rows::CellsIn], &plan.cells);
        }
        if let Work::Exchange(field) = task.work {
            exchange.add(whole(field.0), [Rows::RingsOut, Rows::RingsIn], &plan.rings.route);
        }
        exchange
    }

    fn add(&mut self, transfer: Transfer, [outgoing, incoming]: [Rows; 2], route: &Route) {
        if route.peers.is_empty() {
            return;
        }
        let (tag, width) = (self.packs.len() as i32, transfer.row_step);
        let (sent, received) = (route.send_rows.len(), route.receive_rows.len());
        self.packs.push(Transfer { list: Some(outgoing), count: sent, buffer_offset: self.sent, ..transfer });
        self.unpacks.push(Transfer {
            list: Some(incoming),
            count: received,
            buffer_offset: self.received,
            ..transfer
        });
        self.messages.extend(route.peers.iter().map(|peer| Message {
            peer: peer.rank,
            tag: Message::FIRST_TAG + tag,
            send: self.sent + peer.send.start * width..self.sent + peer.send.end * width,
            receive: self.received + peer.receive.start * width..self.received + peer.receive.end * width,
        }));
        self.sent += sent * width;
        self.received += received * width;
    }
}
