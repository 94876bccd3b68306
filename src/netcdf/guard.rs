//! Turns a crash or a hang of libhdf5, which a damaged file can cause, into a refusal of that file.

#![allow(unsafe_code)]

use std::path::Path;
use std::ptr::null_mut;
use std::sync::atomic::{AtomicPtr, Ordering};

/// The processor time that any reading may take, in seconds, and the bytes for each second more.
/// Real files are read dozens of times as fast.
const LEAST_SECONDS: u64 = 5;
const BYTES_A_SECOND: u64 = 2 << 20;
const FATAL_SIGNALS: [libc::c_int; 5] =
    [libc::SIGSEGV, libc::SIGBUS, libc::SIGFPE, libc::SIGABRT, libc::SIGVTALRM];
/// That of bad input.
const EXIT_STATUS: libc::c_int = 2;

/// What the handler prints. It is valid whenever the handler is installed.
static MESSAGE: AtomicPtr<String> = AtomicPtr::new(null_mut());

/// Does `reading`, which goes through so many bytes of the file at `path`. If it crashes, or takes
/// far too much processor time, the process ends with a message. Waiting for a disk does not count.
pub fn guarded<T>(path: &Path, bytes: u64, reading: impl FnOnce() -> T) -> T {
    let mut message =
        format!("error: {}: the file is corrupt: the HDF5 library crashed or hung on it\n", path.display());
    // The library's lock lets only one thread be here.
    hdf5::sync::sync(|| {
        MESSAGE.store(&raw mut message, Ordering::SeqCst);
        let _watch = Watch::start(LEAST_SECONDS + bytes / BYTES_A_SECOND);
        reading()
    })
}

/// The handlers and the timer, which go when it does.
struct Watch {
    earlier: [libc::sigaction; FATAL_SIGNALS.len()],
    timer: Option<libc::timer_t>,
}

impl Watch {
    fn start(seconds: u64) -> Self {
        // SAFETY: these C structures are valid when zeroed, each pointer is to a live one, and the
        // handler makes only calls that are safe in a handler.
        unsafe {
            let mut action: libc::sigaction = std::mem::zeroed();
            action.sa_sigaction = refuse as extern "C" fn(libc::c_int) as libc::sighandler_t;
            action.sa_flags = libc::SA_ONSTACK;
            let earlier = FATAL_SIGNALS.map(|signal| {
                let mut earlier = std::mem::zeroed();
                libc::sigaction(signal, &action, &mut earlier);
                earlier
            });
            let (mut event, mut limit): (libc::sigevent, libc::itimerspec) = std::mem::zeroed();
            (event.sigev_notify, event.sigev_signo) = (libc::SIGEV_SIGNAL, libc::SIGVTALRM);
            limit.it_value.tv_sec = seconds as _;
            let mut timer = null_mut();
            let is_made = libc::timer_create(libc::CLOCK_THREAD_CPUTIME_ID, &mut event, &mut timer) == 0;
            if is_made {
                libc::timer_settime(timer, 0, &limit, null_mut());
            }
            Self { earlier, timer: is_made.then_some(timer) }
        }
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        // SAFETY: the timer was made by `start`, and the actions are those that the system gave it.
        unsafe {
            if let Some(timer) = self.timer {
                libc::timer_delete(timer);
            }
            for (&signal, earlier) in FATAL_SIGNALS.iter().zip(&self.earlier) {
                libc::sigaction(signal, earlier, null_mut());
            }
        }
    }
}

extern "C" fn refuse(_: libc::c_int) {
    // SAFETY: the message outlives the `Watch` that installed this handler.
    unsafe {
        let message = &*MESSAGE.load(Ordering::SeqCst);
        libc::write(libc::STDERR_FILENO, message.as_ptr().cast(), message.len());
        libc::_exit(EXIT_STATUS);
    }
}
