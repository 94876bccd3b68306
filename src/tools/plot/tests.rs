use super::raster::{Window, rasterise};
use super::*;
use crate::netcdf::tests::write_file;
use crate::netcdf::{Dimension, Variable};

/// The field `T` of a file whose variables all lie along one axis.
fn slice_of(axis: &str, variables: &[(&str, &[f64])]) -> (Slice, Request) {
    let folder = tempfile::tempdir().unwrap();
    let (file, axis) = (folder.path().join("a.nc"), Dimension::fixed(axis, variables[0].1.len()));
    let along_it = |&(name, values): &(&str, &[f64])| (Variable::new(name, &[&axis]), values.to_vec());
    write_file(&file, &Vec::from_iter(variables.iter().map(along_it)));
    let variable = "T".into();
    let request = Request {
        file,
        variable,
        view: View::Map,
        animates: false,
        minus: None,
        tracks: None,
        time: None,
        level: None,
        range: None,
        title: None,
        width: 400,
    };
    (Slice::read(&Sources::open(&request).unwrap(), None, None).unwrap(), request)
}

#[test]
fn a_lone_station_is_drawn_wherever_it_lies() {
    for x in [0.0, 1e20] {
        let (slice, request) = slice_of("station", &[("x", &[x]), ("y", &[x]), ("T", &[7.0])]);
        assert!(rasterise(&slice, Window::around(&slice), [9, 9]).contains(&7.0));
        assert!(figure::draw(&slice, &request, [7.0; 2]).canvas.png().starts_with(b"\x89PNG"));
    }
}

#[test]
fn areas_in_other_units_do_not_stretch_columns_over_the_map() {
    let diagonal: Vec<f64> = (0..100).map(f64::from).collect();
    let (slice, _) =
        slice_of("ncol", &[("x", &diagonal), ("y", &diagonal), ("T", &diagonal), ("area", &[1e12; 100])]);
    let pixels = rasterise(&slice, Window::around(&slice), [50, 50]);
    let (north_west, north_east) = (pixels[0], pixels[49]);
    assert!(north_west.is_nan() && north_east == 98.0);
}
