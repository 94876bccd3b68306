//! What the binary offers with no repository beside it.

use crate::support::{Sandbox, files_in, needs_data};

#[test]
fn every_config_is_an_example_that_names_any_file_that_it_needs() {
    let (sandbox, configs) = (Sandbox::new(), files_in("configs", "nl"));
    let list = sandbox.isobar(["example"]).succeeds();
    assert_eq!(list.stdout.lines().count(), configs.len());
    for config in configs {
        let name = config.file_stem().unwrap().to_str().unwrap();
        list.prints(&format!("{name} "));
        let text = sandbox.isobar(["example", &name.to_uppercase()]).succeeds().stdout;
        assert_eq!(text, sandbox.text(&config));
        if needs_data(&config) {
            sandbox.isobar(["check", "-"]).stdin(text).exits(2).complains_once("there is no file `topo.nc`");
            continue;
        }
        let command = if name.ends_with("ne30") { "check" } else { "run" };
        sandbox.isobar([command, "-"]).set("ndays=0 nmax=0 output_frequency=0").stdin(text).succeeds();
    }
    sandbox.isobar(["example", "held_suarez"]).exits(2).complains_once("'held-suarez'");
}

#[test]
fn the_version_names_the_libraries() {
    let (major, minor, patch) = hdf5::library_version();
    let outcome = Sandbox::new().isobar(["--version"]).succeeds();
    let lines: Vec<_> = outcome.stdout.lines().collect();
    assert_eq!(lines[0], concat!("isobar ", env!("CARGO_PKG_VERSION")));
    assert!(lines[1].starts_with("MPI: ") && lines[1].contains(char::is_numeric), "{outcome}");
    assert_eq!(lines[2], format!("HDF5: {major}.{minor}.{patch}"));
    assert!(lines[3].starts_with("CUDA: driver ") && lines[3].contains("NVRTC"), "{outcome}");
}

#[test]
fn every_command_has_examples_in_its_help() {
    let sandbox = Sandbox::new();
    let help = sandbox.isobar(["--help"]).succeeds();
    let listed = help.prints("Examples:").stdout.lines().skip_while(|line| *line != "Commands:").skip(1);
    let commands: Vec<_> = listed.map_while(|line| line.split_whitespace().next()).collect();
    assert!(commands.contains(&"run"), "{help}");
    for command in commands.into_iter().filter(|&command| command != "help") {
        sandbox
            .isobar([command, "--help"])
            .succeeds()
            .prints("Examples:")
            .prints(&format!("  isobar {command}"));
    }
}

#[test]
fn bash_completes_commands_and_examples() {
    let sandbox = Sandbox::new();
    sandbox.write("completions", sandbox.isobar(["completions", "bash"]).succeeds().stdout);
    let script = r#". ./completions; COMP_WORDS=(isobar "$@"); COMP_CWORD=$#
        _isobar isobar "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[@]}""#;
    let offered =
        |words: &[&str]| sandbox.program("bash", ["-c", script, "bash"]).args(words).succeeds().stdout;
    assert_eq!(offered(&["ver"]), "verify\n");
    assert_eq!(offered(&["run", "--device", "g"]), "gpu\n");
    assert_eq!(offered(&["example", "held"]), "held-suarez held-suarez-ne30 held-suarez-formulas\n");
}
