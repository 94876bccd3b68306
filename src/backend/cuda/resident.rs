//! What lives on the GPU besides kernels: the arena and the plan.

use bytemuck::{Pod, Zeroable};

use super::driver::{Buffer, Outcome, Stream};
use super::group_sums::TeamSums;
use super::layout::LANES;
use super::reals::Reals;
use super::reductions::Reductions;
use crate::backend::ids::ACCOUNTS;
use crate::backend::transfer::{Transfer, row_lists};
use crate::backend::workload::Workload;
use crate::kernel::Space;

/// The twin of `Plan` in prelude.cu.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct GpuPlan {
    node_ids: u64,
    inverse_mass: u64,
    slots: u64,
    alarm: u64,
    slots_length: u64,
    rows: [u32; 3],
    nodes: u32,
}

/// The twin of `Transfer` in service.cu.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct GpuTransfer {
    arena: Reals,
    buffer: Reals,
    list: u64,
    /// From `count` to `into_arena`.
    sizes: [u64; 8],
}

/// The words of the ledger before its accounts. See `charge` in service.cu.
pub const LEDGER_HEAD: usize = 2;

pub struct Resident {
    pub plan: GpuPlan,
    pub arena: Buffer,
    /// One field in the host's order, on its way in or out.
    pub staging: Buffer,
    pub alarm: Buffer,
    pub ledger: Buffer,
    pub reductions: Reductions,
    pub group_sums: TeamSums,
    node_ids: Buffer,
    row_lists: Vec<Buffer>,
}

impl Resident {
    pub fn new(workload: &Workload, stream: &Stream) -> Outcome<Self> {
        let (program, shape) = (&workload.program, &workload.program.shape);
        let node_ids = stream.uploaded(&workload.node_ids)?;
        let row_lists =
            row_lists(&workload.plan).map(|list| stream.uploaded(list)).collect::<Outcome<_>>()?;
        let (arena, alarm) = (Buffer::on_device(program.bytes())?, Buffer::on_device(8)?);
        stream.fill(&arena, 0)?;
        stream.fill(&alarm, 0xff)?;

        let spaces = [Space::Nodes, Space::Cells, Space::Slots];
        let plan = GpuPlan {
            node_ids: node_ids.address,
            inverse_mass: arena
                .reals(shape.precision, program.inverse_jacobian_sum.0.offset, shape.nodes)
                .start,
            slots: arena.reals(shape.precision, program.parts_offset(), 0).start,
            alarm: alarm.address,
            slots_length: shape.length(Space::Slots) as u64,
            rows: spaces.map(|space| shape.rows(space) as u32),
            nodes: shape.nodes as u32,
        };
        let fields =
            program.arrays.iter().filter(|array| matches!(array.space, Space::Nodes | Space::List(_)));
        let largest = fields.filter_map(|array| Some(shape.own_rows(array.space) * array.levels?)).max();
        let staging = Buffer::on_device(largest.unwrap_or(0) * size_of::<f64>())?;
        let reductions = Reductions::new(program, &arena, stream)?;
        Ok(Self {
            plan,
            arena,
            staging,
            alarm,
            ledger: stream.uploaded(&[0u64; LEDGER_HEAD + ACCOUNTS])?,
            reductions,
            group_sums: TeamSums::new(program, stream)?,
            node_ids,
            row_lists,
        })
    }

    pub fn bytes(&self) -> usize {
        [&self.arena, &self.staging, &self.node_ids].into_iter().chain(&self.row_lists).map(|m| m.bytes).sum()
    }

    /// The arguments of a transfer, and the threads that it needs.
    pub fn transfer(&self, transfer: &Transfer, buffer: &Buffer, into_arena: bool) -> (GpuTransfer, usize) {
        let Transfer { count, rows, member_length, members, levels, row_step, level_step, .. } = *transfer;
        let sizes = [count, rows, member_length, members, levels, row_step, level_step, into_arena.into()];
        let arguments = GpuTransfer {
            arena: self.arena.reals(transfer.precision, transfer.arena_offset, members * member_length),
            buffer: buffer.reals(
                transfer.buffer_precision,
                transfer.buffer_offset,
                count * row_step.max(members * levels),
            ),
            list: transfer.list.map_or(0, |list| self.row_lists[list.0].address),
            sizes: sizes.map(|size| size as u64),
        };
        (arguments, count * members * levels.next_multiple_of(LANES))
    }
}
