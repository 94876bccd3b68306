//! The CUDA driver and NVRTC that this process finds, and whether they suit each other and a GPU.

use cudarc::driver::sys::CUresult::{CUDA_ERROR_NO_DEVICE, CUDA_ERROR_STUB_LIBRARY};
use cudarc::driver::{result as cuda, sys};

use super::compiler::{self, Target};
use super::driver::failure;
use crate::error::{Error, Result};

/// Major and minor.
pub type Version = (i32, i32);

pub fn has_driver() -> bool {
    // SAFETY: loading the driver library has no preconditions.
    unsafe { sys::is_culib_present() }
}

/// Whether the driver sees a device, be it usable or not.
pub fn has_gpu() -> bool {
    has_driver()
        && !matches!(cuda::init(), Err(cuda::DriverError(CUDA_ERROR_NO_DEVICE | CUDA_ERROR_STUB_LIBRARY)))
}

/// The number of GPUs that this process sees, which is one at least. NVRTC must be there too.
pub fn start_driver() -> Result<i32> {
    let cause = match has_driver().then(|| cuda::init().and_then(|()| cuda::device::get_count())) {
        Some(Ok(count @ 1..)) => return compiler::require().map(|_| count),
        None => "the CUDA driver (libcuda.so) was not found; try --device cpu".to_owned(),
        Some(Ok(_)) => "the CUDA driver sees none; try --device cpu".to_owned(),
        Some(Err(cuda::DriverError(CUDA_ERROR_STUB_LIBRARY))) => {
            "the libcuda.so that was found is the CUDA toolkit's stub, which is only for linking; on a machine with a \
             GPU, take its `stubs` folder out of LD_LIBRARY_PATH"
                .to_owned()
        }
        Some(Err(why)) => failure(why).to_string(),
    };
    Err(Error::run(format!("no GPU: {cause}")))
}

fn driver_version() -> Option<Version> {
    let mut number = 0;
    // SAFETY: the library is present, and the pointer is to a local.
    (has_driver() && unsafe { sys::cuDriverGetVersion(&mut number) }.result().is_ok())
        .then_some((number / 1000, number % 1000 / 10))
}

fn shown(version: Option<Version>) -> String {
    version.map_or("not found".to_owned(), |(major, minor)| format!("{major}.{minor}"))
}

/// The driver's and NVRTC's versions, for `--version`.
pub fn versions() -> String {
    format!("driver {}, NVRTC {}", shown(driver_version()), shown(compiler::version()))
}

/// What to compile for a GPU of this compute capability.
pub fn target_for(capability: u32) -> Result<Target> {
    let nvrtc = compiler::require()?;
    choose(capability, &compiler::architectures(), nvrtc, driver_version().unwrap_or(nvrtc))
        .map_err(Error::run)
}

/// Whether a kernel can overlap the end of the one before, in a graph too: CUDA's programmatic dependent launch.
pub fn starts_kernels_early(target: Target) -> bool {
    matches!(target, Target::Machine(90..) | Target::Ptx(90..)) && driver_version() >= Some((12, 3))
}

/// Machine code runs on any driver of its major version, and on later GPUs of its major capability. PTX runs on all
/// later GPUs, but needs a driver as new as its compiler.
fn choose(capability: u32, known: &[u32], nvrtc: Version, driver: Version) -> Result<Target, String> {
    let (own, theirs, card) =
        (shown(Some(nvrtc)), shown(Some(driver)), format!("{}.{}", capability / 10, capability % 10));
    let too_new = format!(
        "NVRTC {own} is newer than the driver, which is for CUDA {theirs}; load a CUDA module no newer than that, or update the driver"
    );
    match known.iter().copied().filter(|&architecture| architecture <= capability).max() {
        _ if nvrtc.0 > driver.0 => Err(too_new),
        None => Err(format!(
            "NVRTC {own} no longer compiles for this GPU, of compute capability {card}; load an older CUDA module"
        )),
        Some(architecture) if architecture / 10 == capability / 10 => Ok(Target::Machine(architecture)),
        Some(architecture) if nvrtc <= driver => Ok(Target::Ptx(architecture)),
        Some(_) => Err(too_new),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_pairing_gets_a_target_or_its_cause() {
        let choice = |capability, nvrtc| choose(capability, &[75, 80, 86, 90], nvrtc, (12, 4));
        assert_eq!(choice(90, (12, 9)), Ok(Target::Machine(90)));
        assert_eq!(choice(89, (12, 0)), Ok(Target::Machine(86)));
        assert_eq!(choice(120, (12, 0)), Ok(Target::Ptx(90)));
        assert!(
            choice(90, (13, 0))
                .unwrap_err()
                .contains("13.0 is newer than the driver, which is for CUDA 12.4")
        );
        assert!(choice(70, (12, 0)).unwrap_err().contains("compute capability 7.0"));
    }
}
