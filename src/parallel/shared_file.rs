//! A file that several ranks write through MPI-IO, which keeps their writes apart on any shared file system.
#![allow(unsafe_code)]

use std::ffi::{CStr, CString, c_char, c_int};
use std::fs::File;
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::fs::FileExt;

use mpi::ffi;

/// One rank's hold on it. Only the main thread may use it.
pub struct SharedFile {
    handle: ffi::MPI_File,
    file: File,
}

impl SharedFile {
    /// `file` is open for reading and writing, and MPI is running.
    pub fn open(file: File) -> io::Result<Self> {
        // MPI libraries read a prefix in a name with a colon, and Open MPI 4 fails on some that are relative.
        let name = CString::new(format!("/proc/self/fd/{}", file.as_raw_fd()))?;
        // SAFETY: the name ends in a null, and a handle is valid when zeroed.
        unsafe {
            let (mut handle, mode) = (std::mem::zeroed(), ffi::MPI_MODE_RDWR as c_int);
            checked(ffi::MPI_File_open(
                ffi::RSMPI_COMM_SELF,
                name.as_ptr(),
                mode,
                ffi::RSMPI_INFO_NULL,
                &mut handle,
            ))?;
            Ok(Self { handle, file })
        }
    }

    /// It blocks, since Open MPI 4 crashes when a non-blocking write fails.
    pub fn write_at(&self, address: u64, bytes: &[u8]) -> io::Result<()> {
        let count = c_int::try_from(bytes.len()).expect("files are written in slabs");
        let mut written = 0;
        // SAFETY: the handle is open, `bytes` holds `count` bytes, and a status is valid when zeroed.
        let outcome = unsafe {
            let (mut status, kind) = (std::mem::zeroed(), ffi::RSMPI_UINT8_T);
            let code = ffi::MPI_File_write_at(
                self.handle,
                address as _,
                bytes.as_ptr().cast(),
                count,
                kind,
                &mut status,
            );
            checked(code).and_then(|()| checked(ffi::MPI_Get_count(&status, kind, &mut written)))
        };
        if outcome.is_ok() && written == count {
            return Ok(());
        }
        // Open MPI tells of a failed write only by its count. The system knows the cause.
        self.file.write_all_at(bytes, address)?;
        outcome.and(Err(io::Error::other(format!("MPI-IO wrote {written} of {count} bytes"))))
    }
}

impl Drop for SharedFile {
    fn drop(&mut self) {
        // SAFETY: the handle is open, and is not used again.
        unsafe { ffi::MPI_File_close(&mut self.handle) };
    }
}

fn checked(code: c_int) -> io::Result<()> {
    if code == ffi::MPI_SUCCESS as c_int {
        return Ok(());
    }
    let (mut text, mut length) = ([0 as c_char; ffi::MPI_MAX_ERROR_STRING as usize + 1], 0);
    // SAFETY: the text has the room that MPI asks for, and ends in a null.
    let text = unsafe {
        ffi::MPI_Error_string(code, text.as_mut_ptr(), &mut length);
        CStr::from_ptr(text.as_ptr())
    };
    Err(io::Error::other(format!("{} (num_io_procs = 1 does without MPI-IO)", text.to_string_lossy())))
}
