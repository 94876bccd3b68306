//! Threads that share out a range of work. Unlike a general pool it allocates nothing for a job,
//! the caller works too, and workers spin briefly, since the next kernel is microseconds away.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicPtr, AtomicUsize};
use std::thread::{self, JoinHandle};

/// What each thread calls, with its own number.
type Job<'a> = &'a (dyn Fn(usize) + Sync);

/// Polls before a waiting thread yields its core, and before an idle one sleeps.
const SPINS: u32 = 2_000;
const YIELDS: u32 = 4_000;
/// Enough that threads of unequal speed end together.
const PIECES_PER_THREAD: usize = 8;

#[derive(Default)]
struct Shared {
    /// Counts the jobs posted.
    posted: AtomicUsize,
    /// Points to the current [`Job`]; null tells the workers to end.
    job: AtomicPtr<Job<'static>>,
    /// The workers that have not finished it.
    busy: AtomicUsize,
}

pub struct Pool {
    shared: Arc<Shared>,
    workers: Vec<JoinHandle<()>>,
}

impl Pool {
    pub fn new(threads: usize) -> std::io::Result<Self> {
        let mut pool = Self { shared: Arc::default(), workers: Vec::new() };
        for number in 1..threads {
            let shared = pool.shared.clone();
            pool.workers.push(thread::Builder::new().spawn(move || shared.serve(number))?);
        }
        Ok(pool)
    }

    /// Calls `work(thread, piece)` on pieces that together cover `items` once.
    pub fn share_out(&mut self, items: Range<usize>, work: impl Fn(usize, Range<usize>) + Sync) {
        self.share_out_with(items, work, None);
    }

    /// The same, and the calling thread does a `chore` before each of its pieces.
    pub fn share_out_with(
        &mut self,
        items: Range<usize>,
        work: impl Fn(usize, Range<usize>) + Sync,
        mut chore: Option<&mut dyn FnMut()>,
    ) {
        if self.workers.is_empty() && chore.is_none() {
            return work(0, items);
        }
        let (next, threads) = (AtomicUsize::new(items.start), self.workers.len() + 1);
        let piece = (items.len() / (PIECES_PER_THREAD * threads)).max(1);
        let pieces = || {
            let starts = std::iter::repeat_with(|| next.fetch_add(piece, Relaxed));
            starts.take_while(|&start| start < items.end).map(|start| start..items.end.min(start + piece))
        };
        let job: Job = &|thread| pieces().for_each(|piece| work(thread, piece));
        self.post((&raw const job).cast_mut().cast());
        for piece in pieces() {
            chore.iter_mut().for_each(|chore| chore());
            work(0, piece);
        }
        wait_until(|| self.shared.busy.load(Acquire) == 0, thread::yield_now);
    }

    fn post(&self, job: *mut Job<'static>) {
        self.shared.job.store(job, Relaxed);
        self.shared.busy.store(self.workers.len(), Relaxed);
        self.shared.posted.fetch_add(1, Release);
        self.workers.iter().for_each(|worker| worker.thread().unpark());
    }
}

impl Shared {
    fn serve(&self, number: usize) {
        for served in 0.. {
            wait_until(|| self.posted.load(Acquire) > served, thread::park);
            // SAFETY: `share_out_with` keeps the job alive until `busy` is 0. It cannot unwind before
            // then, since a panic ends the process (see `Job::start` in the parallel module).
            let Some(job) = (unsafe { self.job.load(Relaxed).as_ref() }) else { return };
            job(number);
            self.busy.fetch_sub(1, AcqRel);
        }
    }
}

fn wait_until(ready: impl Fn() -> bool, rest: fn()) {
    let mut polls = 0;
    while !ready() {
        match polls {
            ..SPINS => std::hint::spin_loop(),
            SPINS..YIELDS => thread::yield_now(),
            _ => rest(),
        }
        polls = YIELDS.min(polls + 1);
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        self.post(std::ptr::null_mut());
        for worker in self.workers.drain(..) {
            worker.join().expect("a panic ends the process");
        }
    }
}
