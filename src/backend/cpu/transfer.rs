//! Carries out a transfer between the arena and a buffer on the host.

use super::simd::prefetch;
use crate::backend::transfer::Transfer;
use crate::backend::workload::Workload;

/// Rows taken together, so that their stretch of the buffer stays in the cache.
const BLOCK: usize = 32;
/// How many values ahead each row's stretch of the buffer is prefetched.
const BUFFER_AHEAD: usize = 16;

/// Calls a function with the SIMD width as a constant, which makes the copy of a chunk a move or two.
macro_rules! with_lanes {
    ($function:ident($workload:ident, $($argument:ident),*)) => {
        match $workload.program.shape.lanes {
            1 => $function::<1>($workload, $($argument),*),
            2 => $function::<2>($workload, $($argument),*),
            4 => $function::<4>($workload, $($argument),*),
            _ => $function::<8>($workload, $($argument),*),
        }
    };
}

pub fn pack(workload: &Workload, transfer: &Transfer, arena: &[f64], buffer: &mut [f64]) {
    with_lanes!(pack_chunks(workload, transfer, arena, buffer));
}

pub fn unpack(workload: &Workload, transfer: &Transfer, arena: &mut [f64], buffer: &[f64]) {
    with_lanes!(unpack_chunks(workload, transfer, arena, buffer));
}

fn pack_chunks<const LANES: usize>(
    workload: &Workload,
    transfer: &Transfer,
    arena: &[f64],
    buffer: &mut [f64],
) {
    each_chunk(workload, transfer, [arena.as_ptr(), buffer.as_ptr()], |first, start, count| {
        let chunk = &arena[first..][..LANES];
        if count == LANES && transfer.level_step == 1 {
            return buffer[start..][..LANES].copy_from_slice(chunk);
        }
        for (lane, &value) in chunk[..count].iter().enumerate() {
            buffer[start + lane * transfer.level_step] = value;
        }
    });
}

fn unpack_chunks<const LANES: usize>(
    workload: &Workload,
    transfer: &Transfer,
    arena: &mut [f64],
    buffer: &[f64],
) {
    each_chunk(workload, transfer, [arena.as_ptr(), buffer.as_ptr()], |first, start, count| {
        let chunk = &mut arena[first..][..LANES];
        if count == LANES && transfer.level_step == 1 {
            return chunk.copy_from_slice(&buffer[start..][..LANES]);
        }
        for (lane, value) in chunk.iter_mut().enumerate() {
            *value = buffer[start + lane.min(count - 1) * transfer.level_step];
        }
    });
}

/// Calls `copy(first, start, count)` for each chunk of each row and member: where the chunk starts
/// in the arena and in the buffer, and how many of its lanes are levels. It prefetches from both.
#[inline(always)]
fn each_chunk(
    workload: &Workload,
    transfer: &Transfer,
    [arena, buffer]: [*const f64; 2],
    mut copy: impl FnMut(usize, usize, usize),
) {
    let (shape, list) = (&workload.program.shape, transfer.list.map(|list| list.of(&workload.plan)));
    let (length, rows) = (transfer.member_length, transfer.rows);
    for block in (0..transfer.count).step_by(BLOCK) {
        for member in 0..transfer.members {
            for level in (0..transfer.levels).step_by(shape.lanes) {
                let chunk = transfer.arena_offset + member * length + level * rows;
                let start = transfer.buffer_offset + member * transfer.levels + level * transfer.level_step;
                let count = shape.lanes.min(transfer.levels - level);
                for i in block..transfer.count.min(block + BLOCK) {
                    let row = list.map_or(i, |list| list[i] as usize);
                    let (first, start) = (chunk + row * shape.lanes, start + i * transfer.row_step);
                    prefetch(arena.wrapping_add(first + rows * shape.lanes));
                    prefetch(buffer.wrapping_add(start + BUFFER_AHEAD));
                    copy(first, start, count);
                }
            }
        }
    }
}
