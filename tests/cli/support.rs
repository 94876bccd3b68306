//! The one way that tests run the binary: alone or under `mpirun`, in a folder of their own.
//!
//! ```ignore
//! let sandbox = Sandbox::new();
//! sandbox.write("a.nl", SMALL);
//! let printed = sandbox.isobar(["run", "a.nl", "--out", "a"]).set("nmax=4 qsize=1").ranks(3).succeeds().stdout;
//! sandbox.isobar(["run", "absent.nl"]).exits(2).complains_once("absent.nl");
//! ```

use std::ffi::{OsStr, OsString};
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use tempfile::TempDir;

/// The binary of this build, unless `$TESTED_BINARY` names another, such as one built with another MPI.
pub fn binary() -> String {
    std::env::var("TESTED_BINARY").unwrap_or(env!("CARGO_BIN_EXE_isobar").into())
}

/// A baroclinic wave with tracers and every kind of dissipation, which runs in milliseconds.
pub const SMALL: &str = "&ctl_nl
  test_case = 'jw_baroclinic', u_perturb = 1, theta_hydrostatic_mode = .true.
  ne = 2, tstep = 1200, nmax = 4, statefreq = 2, rsplit = 2, vert_remap_q_alg = 10
  qsize = 3, limiter_option = 9
  hypervis_order = 2, nu = 4e18, nu_top = 2.5e5, hypervis_subcycle_tom = 1
/
&isobar_nl nlev = 11 /
";

/// How a shell finds its rank.
pub const RANK: &str = "${OMPI_COMM_WORLD_RANK:-$PMI_RANK}";

/// Far above what any test needs on a busy machine: it is there to end a hang.
const TIMEOUT: Duration = Duration::from_secs(180);
const GRACE: Duration = Duration::from_secs(5);
const POLL: Duration = Duration::from_millis(5);

/// Lets Open MPI 4 and 5 run as root, and more ranks than cores. MPICH does both unasked.
const MPI_SETTINGS: [(&str, &str); 9] = [
    ("OMPI_ALLOW_RUN_AS_ROOT", "1"),
    ("OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1"),
    ("OMPI_MCA_rmaps_base_oversubscribe", "1"),
    ("OMPI_MCA_hwloc_base_binding_policy", "none"),
    ("OMPI_MCA_mpi_yield_when_idle", "1"),
    ("PRTE_MCA_rmaps_default_mapping_policy", ":oversubscribe"),
    ("PRTE_MCA_hwloc_default_binding_policy", "none"),
    // The search for network cards that one machine does not need takes 0.2 s of every job.
    ("OMPI_MCA_mtl", "^psm,psm2,ofi"),
    ("HWLOC_COMPONENTS", "-linuxio,-pci"),
];

/// A file of the repository, by its absolute name.
pub fn repository(path: &str) -> String {
    format!("{}/{path}", env!("CARGO_MANIFEST_DIR"))
}

/// The files with an extension in a folder of the repository, in order. There must be some.
pub fn files_in(folder: &str, extension: &str) -> Vec<PathBuf> {
    let mut files: Vec<_> =
        fs::read_dir(repository(folder)).unwrap().map(|entry| entry.unwrap().path()).collect();
    files.retain(|file| file.extension().is_some_and(|own| own == extension));
    files.sort();
    assert!(!files.is_empty(), "{folder} has no .{extension} file");
    files
}

/// Whether an example says that it starts from a user's files. own_data/nudging.rs runs those.
pub fn needs_data(example: &Path) -> bool {
    std::fs::read_to_string(example).unwrap().lines().next().is_some_and(|line| line.contains("It needs"))
}

/// The largest magnitude, or NaN if there is one.
pub fn largest(values: impl IntoIterator<Item = f64>) -> f64 {
    values.into_iter().map(f64::abs).max_by(f64::total_cmp).unwrap()
}

/// Says that a check is left out for want of a tool. In CI, which installs every tool, that is a failure.
#[track_caller]
pub fn skip_without(tool: &str) {
    assert!(std::env::var_os("CI").is_none(), "{tool} is missing, and CI must have it");
    skip(&format!("{tool} is not installed"));
}

/// Says why a check is left out, past the harness's capture of output.
pub fn skip(why: &str) {
    use std::io::Write;
    let test = std::thread::current();
    _ = writeln!(std::io::stderr(), "skipped in {}: {why}", test.name().unwrap_or("a test"));
}

/// Holds the assignments of a process that [`Sandbox::rerun`] has started.
const RERUN: &str = "RERUN_WITH";

pub fn assignments_of_rerun() -> Option<String> {
    std::env::var(RERUN).ok()
}

/// A temporary working folder.
pub struct Sandbox(TempDir);

impl Sandbox {
    #[expect(clippy::new_without_default, reason = "making a folder is no default value")]
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: impl AsRef<Path>, contents: impl AsRef<[u8]>) {
        fs::write(self.path(name), contents).unwrap();
    }

    #[track_caller]
    pub fn read(&self, name: impl AsRef<Path>) -> Vec<u8> {
        fs::read(self.path(&name)).unwrap_or_else(|why| panic!("{}: {why}", name.as_ref().display()))
    }

    #[track_caller]
    pub fn text(&self, name: impl AsRef<Path>) -> String {
        String::from_utf8(self.read(name)).unwrap()
    }

    #[track_caller]
    pub fn json(&self, name: impl AsRef<Path>) -> serde_json::Value {
        serde_json::from_slice(&self.read(name)).unwrap()
    }

    /// A variable of an HDF5 file, flattened.
    #[track_caller]
    pub fn variable(&self, file: impl AsRef<Path>, name: &str) -> Vec<f64> {
        // A copy is opened, since a job that another test starts meanwhile would inherit HDF5's lock.
        let copy = tempfile::NamedTempFile::new().unwrap();
        fs::write(&copy, self.read(file)).unwrap();
        hdf5::File::open(&copy).unwrap().dataset(name).unwrap().read_raw().unwrap()
    }

    /// Compiles a C file under tests/cli to a library that can be preloaded.
    pub fn library(&self, source: &str) -> PathBuf {
        let source = repository(&format!("tests/cli/{source}"));
        self.program("cc", ["-shared", "-fPIC", "-o", "preloaded.so", &source, "-ldl"]).succeeds();
        self.path("preloaded.so")
    }

    /// The binary with these arguments, on the CPU unless they name a `--device`.
    pub fn isobar(&self, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Job {
        self.program(&binary(), arguments)
    }

    /// The test that is running, again, in a process of its own in which [`assignments_of_rerun`] gives these.
    pub fn rerun(&self, assignments: &str) -> Job {
        let (program, test) = (std::env::current_exe().unwrap(), std::thread::current());
        let arguments = ["--exact", test.name().unwrap(), "--test-threads=1", "--nocapture"];
        self.program(program.to_str().unwrap(), arguments).env(RERUN, assignments)
    }

    /// Any other program, such as a shell that starts the binary, in the same surroundings.
    pub fn program(&self, name: &str, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Job {
        let job = Job {
            words: vec![name.into()],
            ranks: 1,
            folder: self.0.path().into(),
            environment: Vec::new(),
            input: Vec::new(),
            timeout: TIMEOUT,
        };
        job.args(arguments)
    }
}

#[derive(Clone)]
#[must_use]
pub struct Job {
    words: Vec<OsString>,
    ranks: usize,
    folder: PathBuf,
    environment: Vec<(String, OsString)>,
    input: Vec<u8>,
    timeout: Duration,
}

impl Job {
    pub fn args(mut self, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.words.extend(arguments.into_iter().map(|word| word.as_ref().into()));
        self
    }

    /// A `--set` for each blank-separated `KEY=VALUE`.
    pub fn set(self, assignments: &str) -> Self {
        self.args(assignments.split_whitespace().flat_map(|assignment| ["--set", assignment]))
    }

    /// One rank runs with no launcher; more run under `$MPIRUN`, or else `mpirun`.
    pub fn ranks(self, ranks: usize) -> Self {
        Self { ranks, ..self }
    }

    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.environment.push((name.into(), value.as_ref().into()));
        self
    }

    pub fn stdin(self, input: impl AsRef<[u8]>) -> Self {
        Self { input: input.as_ref().into(), ..self }
    }

    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    pub fn spawn(self) -> Running {
        let mut words = self.words;
        if self.ranks > 1 {
            let launcher = std::env::var_os("MPIRUN").unwrap_or("mpirun".into());
            words.splice(..0, [launcher, "-n".into(), self.ranks.to_string().into()]);
        }
        let mut command = Command::new(&words[0]);
        for (name, _) in std::env::vars_os() {
            if name.as_encoded_bytes().starts_with(b"ISOBAR_") || name == "RUST_LOG" {
                command.env_remove(name);
            }
        }
        // Open MPI jobs that start together race for one session folder, unless each has its own TMPDIR.
        let scratch = TempDir::new().unwrap();
        let [stdin, stdout, stderr] = ["stdin", "stdout", "stderr"].map(|name| scratch.path().join(name));
        fs::write(&stdin, self.input).unwrap();
        command
            .args(&words[1..])
            .current_dir(self.folder)
            .envs(MPI_SETTINGS)
            .env("TMPDIR", scratch.path())
            .env("XDG_CACHE_HOME", env!("CARGO_TARGET_TMPDIR"))
            .env("ISOBAR_DEVICE", "cpu")
            .env("ISOBAR_NTHREADS", "1")
            .envs(self.environment)
            .stdin(fs::File::open(stdin).unwrap())
            .stdout(fs::File::create(stdout).unwrap())
            .stderr(fs::File::create(stderr).unwrap());
        let child = command.spawn().unwrap_or_else(|why| panic!("cannot start {:?}: {why}", words[0]));
        let line = words.join(OsStr::new(" ")).to_string_lossy().into_owned();
        Running { child, line, scratch, deadline: Instant::now() + self.timeout }
    }

    #[track_caller]
    pub fn finish(self) -> Outcome {
        self.spawn().finish()
    }

    #[track_caller]
    pub fn exits(self, status: i32) -> Outcome {
        // After a failure Open MPI waits up to 2 s for the other ranks. Those that refuse input end together.
        let job = if status == 2 { self.env("OMPI_MCA_odls_base_sigkill_timeout", "0") } else { self };
        job.finish().exited(status)
    }

    #[track_caller]
    pub fn succeeds(self) -> Outcome {
        self.exits(0)
    }
}

/// Whether a program is on the path.
pub fn is_installed(program: &str) -> bool {
    let probe = Command::new(program).arg("--version").stdout(Stdio::null()).stderr(Stdio::null()).status();
    !probe.is_err_and(|why| why.kind() == ErrorKind::NotFound)
}

/// Sends a signal, named as `TERM`, to a process.
pub fn signal(process: u32, name: &str) {
    Command::new("sh").args(["-c", r#"kill -s "$0" "$1""#, name, &process.to_string()]).status().unwrap();
}

/// A job that is under way. It is ended when this is dropped.
pub struct Running {
    child: Child,
    line: String,
    scratch: TempDir,
    deadline: Instant,
}

impl Running {
    /// The process: the launcher's, if there is one.
    pub fn id(&self) -> u32 {
        self.child.id()
    }

    fn so_far(&self, status: Option<i32>) -> Outcome {
        let [stdout, stderr] = ["stdout", "stderr"]
            .map(|name| String::from_utf8_lossy(&fs::read(self.scratch.path().join(name)).unwrap()).into());
        Outcome { line: self.line.clone(), status, stdout, stderr }
    }

    /// Waits until standard output holds the phrase.
    #[track_caller]
    pub fn wait_for(&mut self, phrase: &str) {
        loop {
            let hopeless = self.child.try_wait().unwrap().is_some() || Instant::now() > self.deadline;
            let outcome = self.so_far(None);
            if outcome.stdout.contains(phrase) {
                return;
            }
            assert!(!hopeless, "`{phrase}` was never printed by {outcome}");
            std::thread::sleep(POLL);
        }
    }

    fn ends_by(&mut self, deadline: Instant) -> bool {
        while self.child.try_wait().unwrap().is_none() {
            if Instant::now() > deadline {
                return false;
            }
            std::thread::sleep(POLL);
        }
        true
    }

    #[track_caller]
    pub fn finish(mut self) -> Outcome {
        assert!(self.ends_by(self.deadline), "timed out: {}", self.so_far(None));
        let status = self.child.wait().unwrap().code();
        self.so_far(status)
    }
}

impl Drop for Running {
    /// A launcher is asked first, since only then does it end its ranks.
    fn drop(&mut self) {
        if !self.ends_by(Instant::now()) {
            signal(self.id(), "TERM");
            if !self.ends_by(Instant::now() + GRACE) {
                _ = self.child.kill();
                _ = self.child.wait();
            }
        }
    }
}

pub struct Outcome {
    line: String,
    /// `None` if a signal ended the process.
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Outcome {
    #[track_caller]
    pub fn exited(self, status: i32) -> Self {
        assert!(self.status == Some(status), "expected status {status} from {self}");
        self
    }

    /// Standard output holds the phrase.
    #[track_caller]
    pub fn prints(&self, phrase: &str) -> &Self {
        assert!(self.stdout.contains(phrase), "no `{phrase}` from {self}");
        self
    }

    /// Standard error holds the phrase once, however many ranks there were.
    #[track_caller]
    pub fn complains_once(&self, phrase: &str) -> &Self {
        assert!(self.stderr.matches(phrase).count() == 1, "expected `{phrase}` once from {self}");
        self
    }
}

impl std::fmt::Display for Outcome {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { line, status, stdout, stderr } = self;
        write!(formatter, "`{line}` (status {status:?})\n--- stdout\n{stdout}--- stderr\n{stderr}")
    }
}
