//! Level tables: built in, as text and as binary.

use approx::assert_relative_eq;
use proptest::prelude::*;

use super::*;
use crate::config::limits;
use crate::dynamics::settings::level_files::parse;
use crate::dynamics::{Hybrid, Levels};

pub fn text(a: &[f64], b: &[f64]) -> Vec<u8> {
    let column = |values: &[f64]| {
        let lines =
            values.chunks(3).map(|line| line.iter().map(|value| format!(" {value:e}")).collect::<String>());
        format!("{} ! a remark\n{}\n", values.len(), Vec::from_iter(lines).join("\n"))
    };
    (column(a) + &column(b)).into_bytes()
}

pub fn binary(a: &[f64], b: &[f64], big_endian: bool) -> Vec<u8> {
    let record = |value: &f64| {
        let mut record = [&8u32.to_le_bytes()[..], &value.to_le_bytes(), &8u32.to_le_bytes()].concat();
        if big_endian {
            record.reverse();
        }
        record
    };
    a.iter().zip(b).flat_map(|(a, b)| [a, b]).flat_map(record).collect()
}

fn with_tables(interfaces: &[u8], midpoints: &[u8]) -> Result<Loaded> {
    let folder = tempfile::tempdir().unwrap();
    let mut sources = sources("");
    for (key, bytes) in [("vfile_int", interfaces), ("vfile_mid", midpoints)] {
        let path = folder.path().join(format!("{key}.ascii"));
        std::fs::write(&path, bytes).unwrap();
        sources.assignments.push(format!("{key}={}", path.display()));
    }
    load(&sources)
}

const INTERFACES: &[u8] = b"3\n0.25 0.25 0\n3\n0 0.25 1\n";
const MIDPOINTS: &[u8] = b"2\n0.25 0.125\n2\n0.125 0.625\n";

#[test]
fn built_in_levels_follow_their_formula() {
    let table = Hybrid::built_in(30);
    assert_relative_eq!(table.a_interface[1], 0.0068355996312665125, max_relative = 1e-15);
    assert_relative_eq!(table.a_interface[14], 0.160965196936747, max_relative = 1e-14);
    assert_relative_eq!(table.a_mid[14], 0.16036257094709383, max_relative = 1e-14);
    for count in [1, 30, limits::LEVELS] {
        let table = Hybrid::built_in(count);
        let loaded = with_tables(
            &text(&table.a_interface, &table.b_interface),
            &binary(&table.a_mid, &table.b_mid, true),
        );
        assert_eq!(accepted(loaded), accepted(with(&format!("nlev={count}"))));
    }
}

#[test]
fn a_table_may_be_saved_in_many_ways() {
    let expected = Levels::Table(Hybrid::from_interfaces(vec![0.25, 0.25, 0.0], vec![0.0, 0.25, 1.0]));
    let forms: [&[u8]; 4] = [
        INTERFACES,
        b"\xef\xbb\xbf3 hyai\r\n\r\n.25\t2.5D-1\r\n0 the end\r\n3\r\n0,0.25,1.,\r\n",
        b"! donn\xe9es\n3 ! hyai\n2*0.25 ! two\n0\n\n3\n0 0.25 1",
        &binary(&[0.25, 0.25, 0.0], &[0.0, 0.25, 1.0], false),
    ];
    for form in forms {
        assert_eq!(accepted(with_tables(form, MIDPOINTS)).settings.levels, expected);
    }
}

#[test]
fn midpoints_off_centre_are_used_with_a_notice() {
    let loaded = accepted(with_tables(INTERFACES, b"2\n0.25 0.125\n2\n0.125 0.7\n"));
    assert_says(&loaded.notices[0], &["level 2"]);
    assert!(matches!(&loaded.settings.levels, Levels::Table(table) if table.b_mid[1] == 0.7));
    assert_ne!(loaded.settings.recorded(), accepted(with_tables(INTERFACES, MIDPOINTS)).settings.recorded());
}

#[test]
fn a_bad_table_is_refused_with_its_cause() {
    let whole = binary(&[0.25, 0.25, 0.0], &[0.0, 0.25, 1.0], true);
    let faults: [(&[u8], &str); 12] = [
        (b"", "ends before the count of A"),
        (b"2000000000\n0", "vfile_int.ascii:1: expected the count"),
        (b"3\n0.25 0.25 0\n3\n0 0.25", "ends after 2 of 3 values of B"),
        (b"3\n0.25 0.25 0\n3\n0 nan 1", "vfile_int.ascii:4: `nan` is not a finite number"),
        (b"3\n0.25 0.25 0\n2\n0 1", "3 values of A but 2 of B"),
        (b"2\n0.25 0\n2\n0 1", "must have one more"),
        (b"3\n0 0.25 0.25\n3\n1 0.25 0", "B = 0"),
        (b"3\n0.25 0.25 0\n3\n0 0.25 0.9", "B = 1"),
        (b"3\n0.25 0.1 0\n3\n0 0.1 1", "from interface 1 to 2"),
        (b"3\n0.25 0.25 0\n3\n0 0.7 1", "midpoint 2"),
        (&whole[..90], "record 6"),
        (&whole[..80], "last A has no B"),
    ];
    for (interfaces, phrase) in faults {
        assert_says(&refused(with_tables(interfaces, MIDPOINTS)), &["1 problem", phrase]);
    }
    assert_says(&refused(with_tables(MIDPOINTS, INTERFACES)), &["swapped"]);
    assert_says(&refused(with("vfile_int=Cargo.toml")), &["vfile_mid is not set"]);
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn tables_read_back_exactly(pairs in prop::collection::vec((-1.0..1.0, prop::num::f64::NORMAL), 1..40)) {
        let (a, b): (Vec<f64>, Vec<f64>) = pairs.into_iter().unzip();
        for bytes in [text(&a, &b), binary(&a, &b, false), binary(&a, &b, true)] {
            prop_assert_eq!(parse("table", &bytes), Ok((a.clone(), b.clone())));
        }
    }
}
