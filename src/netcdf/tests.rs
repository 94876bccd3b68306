use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

use proptest::prelude::*;

use super::*;

const SAMPLE: &str = r#"netcdf sample {
dimensions: time = UNLIMITED; y = 3; x = 3; word = 2;
variables:
  double time(time); short odd(time, x); float field(time, y, x); int fixed(x, y); char label(word); double one;
  field:units = "K"; fixed:_FillValue = -1; :title = "a sample";
data: time = 0.5, 1.5; odd = 1, -2, 3, 4, 5, -6; one = 7; label = "ab"; fixed = 1, 2, 3, 4, 5, 6, 7, 8, 9;
  field = 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17;
}"#;

/// Says so past the harness's capture of output. In CI, which installs every tool, it is a failure.
fn skip_without(tool: &str) {
    assert!(std::env::var_os("CI").is_none(), "{tool} is missing, and CI must have it");
    _ = writeln!(std::io::stderr(), "skipped a netCDF check: {tool} is not installed");
}

/// The sample as netCDF's own tool writes it, in the format of that name.
fn generated(folder: &Path, format: &str) -> Option<PathBuf> {
    let (source, path) = (folder.join("sample.cdl"), folder.join(format));
    std::fs::write(&source, SAMPLE).unwrap();
    let Ok(status) = Command::new("ncgen").args(["-k", format, "-o"]).args([&path, &source]).status() else {
        skip_without("ncgen");
        return None;
    };
    assert!(status.success());
    Some(path)
}

#[test]
fn every_netcdf_format_reads_alike() {
    let folder = tempfile::tempdir().unwrap();
    for format in ["nc3", "nc6", "nc5", "nc4", "nc7"] {
        let Some(path) = generated(folder.path(), format) else { return };
        let file = File::open(&path).unwrap();
        let variable = |name| file.require(name).unwrap();
        assert_eq!((file.dimension("time"), file.dimension("word")), (Some(2), Some(2)), "{format}");
        assert_eq!(file.attributes.text("title"), Some("a sample"));
        assert_eq!(file.variables.len(), 6);
        let axes: Vec<_> = variable("fixed").dimensions.iter().map(|axis| axis.name.as_str()).collect();
        assert_eq!(axes, ["x", "y"]);
        assert_eq!(variable("fixed").attributes.number("_FillValue"), Some(-1.0));
        assert_eq!(file.read_all(variable("odd")).unwrap(), [1.0, -2.0, 3.0, 4.0, 5.0, -6.0]);
        assert_eq!(file.read_all(variable("one")).unwrap(), [7.0]);
        assert_eq!(file.read(variable("field"), &[0, 1, 1], &[2, 1, 2]).unwrap(), [4.0, 5.0, 13.0, 14.0]);
        assert!(file.read(variable("field"), &[2, 0, 0], &[1, 1, 1]).is_err());
        assert_eq!(file.read_all(variable("label")).unwrap(), b"ab".map(f64::from));
    }
}

/// A file with all these values. A variable with records has one chunk for each.
pub fn write_file(path: &Path, variables: &[(Variable, Vec<f64>)]) {
    let mut header = Header::default();
    for (variable, _) in variables {
        let chunk = variable.has_records().then(|| [&[1], &variable.shape()[1..]].concat());
        header.add(Variable { chunk, ..variable.clone() });
    }
    let (recorded, fixed): (Vec<_>, Vec<_>) =
        variables.iter().zip(0..).partition(|((v, _), _)| v.has_records());
    let order = recorded.iter().map(|&(_, variable)| ChunkId { variable, number: 0 }).collect();
    let mut writer = Writer::new(std::fs::File::create(path).unwrap(), Layout::new(header, order));
    fixed.iter().for_each(|((variable, values), _)| writer.write_whole(variable, values).unwrap());
    for record in
        0..recorded.first().map_or(0, |((variable, values), _)| values.len() / variable.record_size())
    {
        let chunks = recorded.iter().flat_map(|((variable, values), _)| {
            encoded(variable.kind, values.chunks(variable.record_size()).nth(record).unwrap())
        });
        writer.write_at(writer.layout.end(), &Vec::from_iter(chunks)).unwrap();
        writer.end_record(&writer.layout.plain_sizes(), &[]).unwrap();
    }
    writer.commit().and_then(|()| writer.close()).unwrap();
}

/// Gives a variable, or the file for "/", an attribute through libhdf5, in place of any of that name.
pub fn set_attribute(path: &Path, owner: &str, name: &str, value: &Attribute) {
    let file = open_to_edit(path);
    let dataset = file.dataset(owner).ok();
    let owner: &hdf5::Location = dataset.as_ref().map_or(&file, |dataset| dataset);
    _ = owner.delete_attr(name);
    match value {
        Attribute::Text(text) => {
            let text: hdf5::types::VarLenUnicode = text.parse().unwrap();
            owner.new_attr_builder().with_data(&[text]).create(name)
        }
        numbers => {
            let numbers = Attributes(vec![(name.into(), numbers.clone())]).numbers(name).unwrap();
            owner.new_attr_builder().with_data(&numbers).create(name)
        }
    }
    .unwrap();
}

/// With no lock, which a program that another test starts meanwhile would inherit.
pub fn open_to_edit(path: &Path) -> hdf5::File {
    hdf5::File::with_options().with_fapl(|access| access.file_locking(false)).append(path).unwrap()
}

/// Each record has three rows, in two compressed chunks that lie in the file in reverse.
fn sample_layout() -> Layout {
    let (time, y, x) = (Dimension::unlimited("time"), Dimension::fixed("y", 3), Dimension::fixed("x", 2));
    let mut header = Header::default();
    header.attributes.add("title", "Zürich");
    header.attributes.add("long", "a".repeat(100_000));
    header.add(Variable { chunk: Some(vec![4]), ..Variable::new("time", &[&time]) });
    let field = Variable::new("field", &[&time, &y, &x]).with("units", "K");
    header.add(Variable { kind: Kind::Float, chunk: Some(vec![1, 2, 2]), deflate: 1, ..field });
    Layout::new(header, [1, 0].map(|number| ChunkId { variable: 1, number }).into())
}

fn add_sample_record(writer: &mut Writer) {
    let record = writer.layout.records();
    let values = Vec::from_iter((6 * record..6 * record + 6).map(|value| value as f64));
    let chunks = [&values[4..], &values[..4]].map(|values| deflated(Kind::Float, values, 4, 1));
    writer.write_at(writer.layout.end(), &chunks.concat()).unwrap();
    writer.end_record(&chunks.map(|chunk| chunk.len()), &[record as f64]).unwrap();
}

#[track_caller]
fn assert_has_sample_records(path: &Path, records: usize) {
    let file = File::open(path).unwrap();
    for (name, count) in [("time", records), ("field", 6 * records)] {
        let values = file.read_all(file.require(name).unwrap()).unwrap();
        assert!(
            values == Vec::from_iter((0..count).map(|value| value as f64)),
            "{name} of {records} records"
        );
    }
}

#[test]
fn each_commit_reads_back_whatever_the_depth_of_its_index() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.nc");
    let mut writer = Writer::new(std::fs::File::create(&path).unwrap(), sample_layout());
    let mut committed = None;
    for records in [0, 1, 4, 31, 32, 33, 255, 256, 257, 2047, 2048, 2049, 2100] {
        (writer.layout.records()..records).for_each(|_| add_sample_record(&mut writer));
        committed.inspect(|&records| assert_has_sample_records(&path, records));
        writer.commit().unwrap();
        committed = Some(records);
    }
    writer.close().unwrap();
    let file = File::open(&path).unwrap();
    assert_eq!(file.attributes.text("title"), Some("Zürich"));
    assert_eq!(file.attributes.text("long").map(str::len), Some(100_000));
    assert_eq!(file.require("field").unwrap().dimensions[1], Dimension::fixed("y", 3));
    drop(file);

    // libhdf5 can go on with it, and cut it back.
    for records in [4300, 70] {
        let file = open_to_edit(&path);
        for (name, shape) in [("time", vec![records]), ("field", vec![records, 3, 2])] {
            let (dataset, count) = (file.dataset(name).unwrap(), shape.iter().product::<usize>());
            dataset.resize(shape).unwrap();
            dataset.write_raw(&Vec::from_iter((0..count).map(|value| value as f64))).unwrap();
        }
        file.close().unwrap();
        assert_has_sample_records(&path, records);
    }
    let Ok(dump) = Command::new("ncdump").arg(&path).output() else {
        return skip_without("ncdump");
    };
    let dump = String::from_utf8_lossy(&dump.stdout);
    assert!(dump.contains("float field(time, y, x)") && dump.contains("UNLIMITED ; // (70 cur"), "{dump}");
}

#[test]
fn a_commit_that_never_reached_the_disk_costs_only_what_followed_the_secured_one() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.nc");
    let mut writer = Writer::new(std::fs::File::create(&path).unwrap(), sample_layout());
    add_sample_record(&mut writer);
    writer.commit().and_then(|()| writer.secure()).unwrap();
    let secured = writer.layout.end();
    add_sample_record(&mut writer);
    writer.commit().and_then(|()| writer.file().set_len(secured)).unwrap();
    assert!(File::open(&path).is_err() && is_unclosed(&path));
    fall_back_to_spare(&path).unwrap();
    assert_has_sample_records(&path, 1);
}

#[test]
fn blocks_cover_a_variable_in_order() {
    let axes = [("a", 2), ("b", 5), ("c", 3)].map(|(name, length)| Dimension::fixed(name, length));
    let variable = Variable::new("v", &[&axes[0], &axes[1], &axes[2]]);
    for limit in 1..35 {
        let mut next = 0;
        for (start, count) in variable.blocks(limit) {
            let size: usize = count.iter().product();
            assert!(start[0] * 15 + start[1] * 3 + start[2] == next && size <= limit);
            next += size;
        }
        assert_eq!(next, 30);
    }
    assert_eq!(Variable::new("scalar", &[]).blocks(8).count(), 1);
}

#[test]
fn a_block_of_many_small_chunks_is_read_in_pieces() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.nc");
    let written = open_to_edit(&path);
    let table = written.new_dataset::<i32>().chunk((2, 3)).shape((7, 1000)).create("table").unwrap();
    table.write_raw(&Vec::from_iter(0..7000)).unwrap();
    drop((table, written));

    let (start, count) = ([1, 4], [6, 993]);
    let chunks = chunks::Chunks::of_block(Some(&[2, 3]), &start, &count);
    assert_eq!((chunks.count(), chunks.pieces(256).count()), (4 * 332, 8));
    let expected = (1..7).flat_map(|row| (4..997).map(move |column| f64::from(1000 * row + column)));
    let file = File::open(&path).unwrap();
    assert_eq!(
        file.read(file.require("table").unwrap(), &start, &count).unwrap(),
        expected.collect::<Vec<_>>()
    );
}

#[test]
fn large_variables_that_were_never_written_are_refused() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.nc");
    let written = open_to_edit(&path);
    let declare = || written.new_dataset::<f64>();
    declare().shape(100_000).create("written").unwrap().write_raw(&vec![1.0; 100_000]).unwrap();
    declare().shape(5_000_000).create("contiguous").unwrap();
    declare().chunk(1000).shape(5_000_000).create("many_values").unwrap().write_slice(&[1.0], 0..1).unwrap();
    declare().chunk(1).shape(100_000).create("many_chunks").unwrap();
    drop(written);

    let file = File::open(&path).unwrap();
    for name in ["contiguous", "many_values", "many_chunks"] {
        let message = file.read_all(file.require(name).unwrap()).unwrap_err().to_string();
        assert!(message.contains(name) && message.contains("never written"), "{message}");
    }
}

#[test]
fn damaged_classic_files_give_errors_or_bounded_values() {
    let folder = tempfile::tempdir().unwrap();
    let Some(paths) =
        ["nc3", "nc5"].map(|f| generated(folder.path(), f)).into_iter().collect::<Option<Vec<_>>>()
    else {
        return;
    };
    let damaged = folder.path().join("damaged");
    let config = ProptestConfig { cases: 2000, ..crate::seeded::seeded() };
    proptest!(config, |(which in 0..2_usize, edits in prop::collection::vec(any::<(usize, u8)>(), 1..4))| {
        let mut bytes = std::fs::read(&paths[which]).unwrap();
        let length = bytes.len();
        for (place, byte) in edits {
            bytes[place % length] = byte;
        }
        std::fs::write(&damaged, bytes).unwrap();
        if let Ok(file) = File::open(&damaged) {
            for values in file.variables.iter().filter_map(|variable| file.read_all(variable).ok()) {
                prop_assert!(values.len() <= length);
            }
        }
    });
    let whole = std::fs::read(&paths[0]).unwrap();
    for length in 0..whole.len() {
        std::fs::write(&damaged, &whole[..length]).unwrap();
        assert!(File::open(&damaged).is_err(), "{length} bytes passed for the whole file");
    }
}

#[test]
fn a_user_block_and_the_latest_format_are_read() {
    let folder = tempfile::tempdir().unwrap();
    for user_block in [0, 512, 4096] {
        let path = folder.path().join(format!("{user_block}.h5"));
        let mut options = hdf5::File::with_options();
        options
            .with_fcpl(|creation| creation.userblock(user_block))
            .with_fapl(|access| access.libver_latest());
        let written = options.create(&path).unwrap();
        written.new_dataset::<f64>().chunk(2).shape(2).create("T").unwrap().write_raw(&[1.0, 2.0]).unwrap();
        written.close().unwrap();
        let file = File::open(&path).unwrap();
        assert_eq!(file.read_all(file.require("T").unwrap()).unwrap(), [1.0, 2.0]);
    }
}

#[test]
fn a_signed_type_may_stand_for_an_unsigned_one() {
    let short = Variable { kind: Kind::Integer(2), ..Variable::new("z", &[]) };
    let decoding =
        Decoding::of(&short.with("_Unsigned", "true").with("_FillValue", -1).with("scale_factor", 0.5));
    assert_eq!([4.0, -2.0, -1.0].map(|stored| decoding.value(stored)), [Some(2.0), Some(32767.0), None]);
}

#[test]
fn what_was_meant_to_be_missing_is() {
    let of = |kind| Variable { kind, ..Variable::new("z", &[]) };
    let (short, double) = (|| of(Kind::Integer(2)), || of(Kind::Double));
    for (variable, meant) in [
        (short(), -32767.0),
        (double().with("missing_value", Attribute::Floats(vec![-999.9])), -999.9),
        (double().with("valid_min", -500), -9999.0),
        (short().with("scale_factor", 0.5).with("missing_value", -9999), -19998.0),
        (short().with("add_offset", 500.0).with("valid_range", Attribute::Integers(vec![400, 600])), 200.0),
    ] {
        let mut values = [meant, -20.0];
        Decoding::of(&variable).apply(&mut values);
        assert_eq!(values.map(f64::is_nan), [true, false], "{variable:?}");
    }
}
