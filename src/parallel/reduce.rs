//! Sums and minima in one `MPI_Allreduce`.
#![allow(unsafe_code)]

use std::ffi::{c_int, c_void};

use mpi::ffi;
use mpi::raw::AsRaw;

use super::communicator::Communicator;
use super::profile::{Flow, Operation};

/// A buffer opens with the number of its words that add up, and that of its pairs.
const HEADER: usize = 2;

/// Merges one buffer into another of the same header.
fn merge(from: &[u64], into: &mut [u64]) {
    let ((words, pairs), (own_words, own_pairs)) =
        (from[HEADER..].split_at(from[0] as usize), into[HEADER..].split_at_mut(from[0] as usize));
    for (own, word) in own_words.iter_mut().zip(words) {
        *own = own.wrapping_add(*word);
    }
    for (own, pair) in own_pairs.as_chunks_mut::<2>().0.iter_mut().zip(pairs.as_chunks().0) {
        *own = (*own).min(*pair);
    }
}

/// # Safety
/// Each pointer is to `count` whole buffers: their datatype is one buffer, which MPI never splits.
unsafe extern "C" fn merge_for_mpi(
    from: *mut c_void,
    into: *mut c_void,
    count: *mut c_int,
    _: *mut ffi::MPI_Datatype,
) {
    let (from, into) = (from.cast::<u64>(), into.cast::<u64>());
    // SAFETY: the caller's promise, and the header gives a buffer's length.
    unsafe {
        let length = HEADER + *from as usize + 2 * *from.add(1) as usize;
        for start in (0..*count as usize).map(|buffer| buffer * length) {
            merge(
                std::slice::from_raw_parts(from.add(start), length),
                std::slice::from_raw_parts_mut(into.add(start), length),
            );
        }
    }
}

impl Communicator {
    /// Replaces each word by its wrapping sum over the ranks, and each pair by the least.
    pub fn reduce(&self, words: &mut [u64], pairs: &mut [[u64; 2]]) {
        let Some(group) = self.group().filter(|_| self.size() > 1) else { return };
        let own = [&[words.len() as u64, pairs.len() as u64], &*words, pairs.as_flattened()].concat();
        let (mut all, length) = (vec![0u64; own.len()], c_int::try_from(own.len()).expect("results are few"));
        self.profiled(Operation::Allreduce, Flow::AllToAll, size_of_val(own.as_slice()), || {
            // SAFETY: both buffers are one element of the datatype, which lives as long as the operation.
            unsafe {
                let (mut buffer, mut operation) = (ffi::RSMPI_DATATYPE_NULL, ffi::RSMPI_SUM);
                ffi::MPI_Type_contiguous(length, ffi::RSMPI_UINT64_T, &mut buffer);
                ffi::MPI_Type_commit(&mut buffer);
                ffi::MPI_Op_create(Some(merge_for_mpi), 1, &mut operation);
                ffi::MPI_Allreduce(
                    own.as_ptr().cast(),
                    all.as_mut_ptr().cast(),
                    1,
                    buffer,
                    operation,
                    group.as_raw(),
                );
                ffi::MPI_Op_free(&mut operation);
                ffi::MPI_Type_free(&mut buffer);
            }
        });
        let (all_words, all_pairs) = all[HEADER..].split_at(words.len());
        words.copy_from_slice(all_words);
        pairs.as_flattened_mut().copy_from_slice(all_pairs);
    }
}
