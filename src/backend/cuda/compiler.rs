//! NVRTC, run on all cores, and the cache of what it has compiled.

use std::ffi::{CStr, CString};
use std::io::Write;
use std::path::{Path, PathBuf};

use cudarc::nvrtc::{result as nvrtc, sys};

use super::source::Source;
use crate::error::{Error, Result};
use crate::parallel::map_on_threads;

/// What is made for a compute capability such as 90.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub enum Target {
    Machine(u32),
    /// For a GPU that is newer than NVRTC. The driver finishes the work, and keeps each rounding.
    Ptx(u32),
}

/// NVRTC's version, if the library can be loaded.
pub fn version() -> Option<(i32, i32)> {
    let (mut major, mut minor) = (0, 0);
    // SAFETY: loading NVRTC has no preconditions, and the pointers are to locals.
    unsafe {
        (sys::is_culib_present() && sys::nvrtcVersion(&mut major, &mut minor).result().is_ok())
            .then_some((major, minor))
    }
}

/// The compute capabilities that NVRTC, which is present, compiles for.
pub fn architectures() -> Vec<u32> {
    let mut count = 0;
    // SAFETY: the list has the length that NVRTC reports.
    unsafe {
        let counted = sys::nvrtcGetNumSupportedArchs(&mut count).result();
        let mut list = vec![0; count as usize];
        counted.and_then(|()| sys::nvrtcGetSupportedArchs(list.as_mut_ptr()).result()).ok();
        list.into_iter().map(|architecture| architecture as u32).collect()
    }
}

pub fn require() -> Result<(i32, i32)> {
    version().ok_or_else(|| {
        Error::run(
            "NVRTC (libnvrtc.so) was not found; load a CUDA 12 or 13 module or add it to LD_LIBRARY_PATH",
        )
    })
}

/// The configured folder, or `isobar` in the user's cache folder.
pub fn cache_folder(configured: Option<&Path>) -> Option<PathBuf> {
    let variable = |name| std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let users = || variable("XDG_CACHE_HOME").or_else(|| Some(variable("HOME")?.join(".cache")));
    configured.map(Path::to_owned).or_else(|| Some(users()?.join("isobar")))
}

/// What the driver loads, for each source.
pub fn compile_all(sources: &[Source], target: Target, cache: Option<&Path>) -> Result<Vec<Vec<u8>>> {
    let version = require()?;
    let mut jobs = Vec::from_iter(sources.iter().enumerate());
    jobs.sort_by_key(|(_, source)| std::cmp::Reverse(source.text.len()));
    let threads = std::thread::available_parallelism().map_or(1, usize::from);
    let compile = |(index, source)| (index, cached_or_compiled(source, target, version, cache));
    let mut binaries = map_on_threads(threads, jobs, compile);
    binaries.sort_by_key(|(index, _)| *index);
    binaries.into_iter().map(|(_, binary)| binary).collect()
}

/// A cache file is named by the hash of all that went in, and starts with the hash of the rest.
fn cached_or_compiled(
    source: &Source,
    target: Target,
    version: (i32, i32),
    cache: Option<&Path>,
) -> Result<Vec<u8>> {
    let options = [
        match target {
            Target::Machine(capability) => format!("--gpu-architecture=sm_{capability}"),
            Target::Ptx(capability) => format!("--gpu-architecture=compute_{capability}"),
        },
        format!("--maxrregcount={}", source.registers),
        // Only the fused multiply-adds that a kernel asks for. By default division and square root
        // are correctly rounded in either precision, and nothing is flushed to zero.
        "--fmad=false".to_owned(),
        "--std=c++17".to_owned(),
        // Older versions take some lambdas for host code.
        "--device-as-default-execution-space".to_owned(),
    ];
    let key = blake3::hash(format!("{version:?} {options:?} {}", source.text).as_bytes());
    let path = cache.map(|folder| folder.join(format!("{key}.kernel")));
    if let Some((path, Ok(file))) = path.as_ref().map(|path| (path, std::fs::read(path))) {
        match file.split_at_checked(blake3::OUT_LEN) {
            Some((checksum, binary)) if blake3::hash(binary) == *checksum => return Ok(binary.to_vec()),
            _ => log::warn!("{} is damaged; compiling that kernel again", path.display()),
        }
    }
    let binary = compile(&source.text, &options, target)?;
    if let Some(Err(why)) = path.as_ref().map(|path| store(path, &binary)) {
        log::debug!("a compiled kernel was not cached: {why}");
    }
    Ok(binary)
}

fn store(path: &Path, binary: &[u8]) -> std::io::Result<()> {
    let folder = path.parent().expect("the path was joined to a folder");
    std::fs::create_dir_all(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(&[blake3::hash(binary).as_bytes(), binary].concat())?;
    file.persist(path)?;
    Ok(())
}

fn compile(text: &str, options: &[String], target: Target) -> Result<Vec<u8>> {
    let failed = |why: nvrtc::NvrtcError| Error::run(format!("NVRTC failed: {why}"));
    let text = CString::new(text).expect("generated text has no NUL");
    let program = nvrtc::create_program(&text, None).map_err(failed)?;
    // SAFETY: the program lives until it is destroyed below, and the cubin's buffer has the size
    // that NVRTC reports. The log ends in a NUL.
    unsafe {
        let binary = match nvrtc::compile_program(program, options) {
            Ok(()) if matches!(target, Target::Ptx(_)) => {
                nvrtc::get_ptx(program).map(bytemuck::cast_vec).map_err(failed)
            }
            Ok(()) => {
                let mut size = 0;
                sys::nvrtcGetCUBINSize(program, &mut size).result().map_err(failed)?;
                let mut binary = vec![0u8; size];
                sys::nvrtcGetCUBIN(program, binary.as_mut_ptr().cast())
                    .result()
                    .map(|()| binary)
                    .map_err(failed)
            }
            Err(why) => {
                let log = nvrtc::get_program_log(program).map_err(failed)?;
                let log = CStr::from_ptr(log.as_ptr()).to_string_lossy();
                let errors: Vec<_> = log.lines().filter(|line| line.contains("error")).take(5).collect();
                Err(Error::run(format!("NVRTC could not compile a kernel ({why}): {}", errors.join("\n"))))
            }
        };
        nvrtc::destroy_program(program).map_err(failed)?;
        binary
    }
}
