//! Carries out a transfer between the arena and a buffer on the host.

use bytemuck::{cast_slice, cast_slice_mut};

use super::number::Number;
use super::simd::prefetch;
use crate::backend::transfer::Transfer;
use crate::backend::workload::Workload;
use crate::kernel::Precision;

/// Rows taken together, so that their stretch of the buffer stays in the cache.
const BLOCK: usize = 32;
/// How many values ahead each row's stretch of the buffer is prefetched.
const BUFFER_AHEAD: usize = 16;

/// Calls a function with the values of both sides in their types, and with the SIMD width as a constant, which makes
/// the copy of a chunk a move or two.
macro_rules! specialised {
    ($function:ident($workload:ident, $transfer:ident, $($side:expr),*)) => {
        match ($transfer.precision, $transfer.buffer_precision) {
            (Precision::Double, _) => specialised!($function<f64, f64>($workload, $transfer, $($side),*)),
            (_, Precision::Double) => specialised!($function<f32, f64>($workload, $transfer, $($side),*)),
            _ => specialised!($function<f32, f32>($workload, $transfer, $($side),*)),
        }
    };
    ($function:ident<$A:ty, $B:ty>($workload:ident, $($argument:expr),*)) => {
        match $workload.program.shape.lanes {
            1 => $function::<$A, $B, 1>($workload, $($argument),*),
            2 => $function::<$A, $B, 2>($workload, $($argument),*),
            4 => $function::<$A, $B, 4>($workload, $($argument),*),
            8 => $function::<$A, $B, 8>($workload, $($argument),*),
            _ => $function::<$A, $B, 16>($workload, $($argument),*),
        }
    };
}

/// Both sides come as words, here and below.
pub fn pack(workload: &Workload, transfer: &Transfer, arena: &[f64], buffer: &mut [f64]) {
    specialised!(pack_chunks(workload, transfer, cast_slice(arena), cast_slice_mut(buffer)));
}

pub fn unpack(workload: &Workload, transfer: &Transfer, arena: &mut [f64], buffer: &[f64]) {
    specialised!(unpack_chunks(workload, transfer, cast_slice_mut(arena), cast_slice(buffer)));
}

#[inline(always)]
fn converted<From: Number, To: Number, const LANES: usize>(values: &[From]) -> [To; LANES] {
    let values = &values[..LANES];
    std::array::from_fn(|lane| To::nearest(values[lane].into()))
}

fn pack_chunks<A: Number, B: Number, const LANES: usize>(
    workload: &Workload,
    transfer: &Transfer,
    arena: &[A],
    buffer: &mut [B],
) {
    each_chunk(workload, transfer, (arena.as_ptr(), buffer.as_ptr()), |first, start, count| {
        let chunk: [B; LANES] = converted(&arena[first..]);
        if count == LANES && transfer.level_step == 1 {
            return buffer[start..][..LANES].copy_from_slice(&chunk);
        }
        for (lane, &value) in chunk[..count].iter().enumerate() {
            buffer[start + lane * transfer.level_step] = value;
        }
    });
}

fn unpack_chunks<A: Number, B: Number, const LANES: usize>(
    workload: &Workload,
    transfer: &Transfer,
    arena: &mut [A],
    buffer: &[B],
) {
    each_chunk(workload, transfer, (arena.as_ptr(), buffer.as_ptr()), |first, start, count| {
        let chunk = &mut arena[first..][..LANES];
        if count == LANES && transfer.level_step == 1 {
            return chunk.copy_from_slice(&converted::<B, A, LANES>(&buffer[start..]));
        }
        for (lane, value) in chunk.iter_mut().enumerate() {
            *value = A::nearest(buffer[start + lane.min(count - 1) * transfer.level_step].into());
        }
    });
}

/// Calls `copy(first, start, count)` for each chunk of each row and member: where the chunk starts
/// in the arena and in the buffer, and how many of its lanes are levels. It prefetches from both.
#[inline(always)]
fn each_chunk<A, B>(
    workload: &Workload,
    transfer: &Transfer,
    (arena, buffer): (*const A, *const B),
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
