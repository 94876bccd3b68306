//! Every kernel compiles for a GPU. This needs NVRTC, but no GPU.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use isobar::backend::{Program, Shape, compile_only};
use isobar::config::{Namelist, Sources};
use isobar::kernel::Precision;
use isobar::simulation::{Model, load};

use crate::same_bits::{variant, variants};
use crate::support::{Sandbox, repository, skip_without};

/// An H100's.
const COMPUTE_CAPABILITY: u32 = 90;

fn declare(config: &Path, precision: Precision) -> Program {
    let sources = Sources { namelist: Namelist::File(config.into()), ..Sources::default() };
    let settings = load(&sources).unwrap().settings;
    let shape = Shape::estimate(24, 4, settings.levels.count(), settings.tracers.count, 8);
    Model::without_mesh(&settings, shape.with_precision(precision))
}

/// The names in every `.stage("…"` and `.column("…"` under a folder, outside its tests. The spectrum is found on the CPU.
fn kernels_named_in(path: &Path) -> BTreeSet<String> {
    if path.file_stem().is_some_and(|stem| stem == "tests" || stem == "spectrum") {
        return BTreeSet::new();
    }
    if path.is_dir() {
        return path.read_dir().unwrap().flat_map(|entry| kernels_named_in(&entry.unwrap().path())).collect();
    }
    let text: String = std::fs::read_to_string(path).unwrap().split_whitespace().collect();
    let calls =
        [".stage(\"", ".column(\"", ".column_over(\"", ".points(\"", ".points_over(\"", "_in_double(\""]
            .into_iter()
            .flat_map(|call| text.split(call).skip(1));
    calls.map(|rest| rest.split('"').next().unwrap().to_owned()).collect()
}

#[test]
fn the_variants_leave_no_kernel_out() {
    let mut unused = kernels_named_in(repository("src").as_ref());
    assert!(unused.contains("tendency"), "{unused:?}");
    unused.extend(["held_suarez", "chemistry"].map(String::from));
    for name in variants().iter().flat_map(|config| declare(config, Precision::Single).kernel_names()) {
        unused.remove(name);
    }
    assert!(unused.is_empty(), "no config in validate/machine/same-bits uses {unused:?}");
}

fn compile(configs: impl IntoIterator<Item = PathBuf>) {
    // The cache saves compiling again what two configs share.
    let cache = Sandbox::new();
    for config in configs {
        match compile_only(
            &declare(&config, Precision::Double),
            COMPUTE_CAPABILITY,
            Some(&cache.path("kernels")),
        ) {
            Ok(kernels) => assert!(kernels > 5),
            Err(why) if why.to_string().contains("was not found") => return skip_without("NVRTC"),
            Err(why) => panic!("{}: {why}", config.display()),
        }
    }
}

/// The simulated GPU compiles all the others, with the host's compiler.
#[test]
fn the_semi_lagrangian_variant_compiles() {
    compile([variant("trajectories")]);
}

#[test]
#[ignore = "takes a minute: make test-long"]
fn every_variant_compiles() {
    compile(variants());
}

#[test]
fn the_same_equations_compile_in_single_precision() {
    let config = repository("validate/machine/same-bits/forced.nl");
    let [single, double] =
        [Precision::Single, Precision::Double].map(|precision| declare(config.as_ref(), precision));
    assert!(
        single.fault().is_none() && (0.5..0.6).contains(&(single.bytes() as f64 / double.bytes() as f64))
    );
    match compile_only(&single, COMPUTE_CAPABILITY, None) {
        Err(why) if why.to_string().contains("was not found") => skip_without("NVRTC"),
        compiled => assert!(compiled.unwrap() > 5),
    }
}
