//! The GPU's program, run without a GPU by the driver in tests/simulated-gpu.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use crate::support::{Job, Sandbox, is_installed, repository, skip_without};

/// Where its libraries and its compiled kernels are kept, for as long as its source is the same.
static FOLDER: LazyLock<PathBuf> = LazyLock::new(|| {
    let source = repository("tests/simulated-gpu");
    let mut files = Vec::from_iter(std::fs::read_dir(&source).unwrap().map(|entry| entry.unwrap().path()));
    files.sort();
    let text: String = files.iter().map(|file| std::fs::read_to_string(file).unwrap()).collect();
    let name = format!("simulated-gpu-{:.16}", blake3::hash((text + &source).as_bytes()).to_hex());
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    std::fs::create_dir_all(&folder).unwrap();
    Sandbox::new().program(&format!("{source}/build"), [&folder]).succeeds();
    folder
});

/// Says so if it cannot be built.
pub fn can_simulate_a_gpu() -> bool {
    let has_compiler = is_installed(&std::env::var("CXX").unwrap_or("c++".into()));
    if !has_compiler {
        skip_without("a C++ compiler");
    }
    has_compiler
}

impl Job {
    /// The job finds the simulated GPU, and no other.
    pub fn with_simulated_gpu(self) -> Self {
        let others = std::env::var_os("LD_LIBRARY_PATH");
        let folders = std::iter::once(FOLDER.clone()).chain(others.iter().flat_map(std::env::split_paths));
        self.env("LD_LIBRARY_PATH", std::env::join_paths(folders).unwrap()).env("XDG_CACHE_HOME", &*FOLDER)
    }
}
