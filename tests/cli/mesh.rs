//! `isobar mesh`.

use crate::support::Sandbox;

const CYLINDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/data/meshes/cylinder.msh");
const CLASSES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/data/meshes/cylinder.cpn");
const CUBE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/data/meshes/cube-exodus.g");

fn printed(sandbox: &Sandbox, ranks: usize, arguments: &[&str]) -> String {
    sandbox.isobar(["mesh"]).args(arguments).ranks(ranks).succeeds().stdout
}

#[test]
fn a_cube_cut_into_caps_and_a_belt_has_the_halo_counted_by_hand() {
    let sandbox = &Sandbox::new();
    sandbox.write("cube.CPN", "\u{feff}20\r\n10 0\r\n20 2\r\n");
    let text = printed(sandbox, 1, &[CUBE, "--partition", "cube.CPN"]);
    let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
    for expected in [
        "0 triangles, 6 quadrilaterals Vertices 8 Edges 12: 0 walls",
        "6 elements, 56 columns",
        "70.53 to 70.53 degrees",
        "12.57 in all Corner angle 120 degrees",
        "Parts 3, 1 empty Balance 2.0000",
        "Edge cut 8",
        "halo columns 0 4 1 8 2 24 1 0 0 0 0 0 2 2 1 8 4 24",
    ] {
        assert!(text.contains(expected), "{expected} is not in {text}");
    }
}

#[test]
fn a_written_partition_is_the_one_described() {
    let sandbox = &Sandbox::new();
    let made = printed(sandbox, 1, &[CYLINDER, "--parts", "5", "--write", "a.ptn", "--vtk", "a.vtk"]);
    assert!(made.starts_with(&printed(sandbox, 1, &[CYLINDER, "--partition", "a.ptn"])));
    let [ptn, vtk] = ["a.ptn", "a.vtk"].map(|name| sandbox.text(name));
    assert_eq!(ptn.lines().count(), 137);
    assert!(vtk.ends_with(&format!("CELL_DATA 137\nSCALARS part int 1\nLOOKUP_TABLE default\n{ptn}")));
}

#[test]
fn ranks_report_what_one_process_does() {
    let sandbox = &Sandbox::new();
    assert_eq!(printed(sandbox, 3, &[CYLINDER]), printed(sandbox, 1, &[CYLINDER, "--parts", "3"]));
    let by_class = [CYLINDER, "--partition", CLASSES];
    assert_eq!(printed(sandbox, 2, &by_class), printed(sandbox, 1, &by_class));
}

#[test]
fn bad_input_ends_every_rank_with_one_message_and_writes_nothing() {
    let sandbox = &Sandbox::new();
    sandbox.write("short.ptn", "0\n1\n");
    for (ranks, arguments, expected) in [
        (3, &[CYLINDER, "--partition", "short.ptn", "--vtk", "a.vtk"][..], "2 ranks, but the mesh has 137"),
        (1, &["absent.msh", "--vtk", "a.vtk"], "absent.msh: No such file"),
        (1, &[CYLINDER, "--write", "a.vtk"], "the name must end in .ptn"),
    ] {
        sandbox.isobar(["mesh"]).args(arguments).ranks(ranks).exits(2).complains_once(expected);
        assert!(!sandbox.path("a.vtk").exists());
    }
}

#[test]
fn safe_zones_and_buffers_are_counted_with_an_empty_part_and_one_in_pieces() {
    let sandbox = &Sandbox::new();
    sandbox.write("cube.cpn", "20\n10 0\n20 2\n");
    let text = printed(sandbox, 2, &[CUBE, "--partition", "cube.cpn", "--safe", "0", "--buffer", "3"]);
    let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
    assert!(text.contains("the whole mesh in 2"), "{text}");
    assert!(text.ends_with("buffer other parts 0 4 4 6 1 1 0 0 0 0 2 2 2 6 1"), "{text}");
    sandbox
        .isobar(["mesh", CUBE, "--safe", "2", "--buffer", "1"])
        .exits(2)
        .complains_once("must be at least --safe 2");
}
