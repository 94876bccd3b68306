//! The history streams.

use super::*;
use crate::fields::Variable;
use crate::regrid::{Grid, GridSize, Latitudes, Station, VerticalAxis};
use crate::storage::{StepSchedule, Stream};

fn first_stream(assignments: &str) -> Stream {
    settings(assignments).history.streams.remove(0)
}

fn steps(assignments: &str) -> Option<StepSchedule> {
    let settings = settings(assignments);
    settings.history.streams[0].schedule.in_steps(&settings.time.clock(700.0))
}

#[test]
fn by_default_one_stream_holds_the_start_and_the_end() {
    let streams = settings("").history.streams;
    let [stream] = &streams[..] else { panic!("{streams:?}") };
    assert_eq!(stream.file_name, "jw_baroclinic1.nc");
    assert_eq!(stream.variables, [Variable::Ps, Variable::U, Variable::V, Variable::T, Variable::Zeta]);
    assert_eq!(
        stream.grid,
        Grid::LatLon { size: None, latitudes: Latitudes::Gaussian, first_longitude: 0.0 }
    );
    assert_eq!(steps("nmax=10 rsplit=3"), Some(StepSchedule { every: 12, start: 0, end: 12 }));
    assert_eq!(settings("output_frequency=-1").history.streams, []);
}

#[test]
fn times_become_steps_by_truncation() {
    let hours = steps(
        "tstep=700 ndays=1 output_timeunits=2 output_frequency=1 output_start_time=2 output_end_time=4",
    );
    assert_eq!(hours, Some(StepSchedule { every: 5, start: 10, end: 20 }));
    assert_eq!(Vec::from_iter((0..99).filter(|&step| hours.unwrap().is_due(step))), [10, 15, 20]);
    assert_eq!(steps("output_timeunits=3 output_frequency=10"), None);
    assert_eq!(steps("output_frequency=1 output_start_time=13"), None);
}

#[test]
fn variables_keep_their_order_and_their_names() {
    let stream = first_stream("qsize=12 output_varnames1=q12,lat,TH,Q,Q1,geo_i");
    assert_eq!(Vec::from_iter(stream.variables.iter().map(Variable::to_string)), ["Q12", "Th", "Q", "geo_i"]);
    assert_each_noticed(&[
        ("qsize=1 output_varnames1=u,w_i,precl,Q,Q2,area", "has none: Q2, area, precl, w_i"),
        ("output_frequency=1,1", "output_varnames2 leaves it no variable"),
        ("output_varnames3=u", "output_frequency(3) is not set"),
        ("interp_nlon=90", "follows the mesh"),
    ]);
}

#[test]
fn each_stream_has_its_own_grid_and_format() {
    let streams = settings(
        "output_frequency=3*1 output_prefix=x- output_grid=native output_varnames1=area \
         output_varnames2=T output_box2=170,-170,-5,5 output_nlon=,21 output_nlat(2)=11 output_mean(2)=t \
         output_vertical(2)=pressure output_levels2=850,500 output_float32=f,t output_compression(2)=4 \
         output_varnames3=ps output_stations3=10,60 output_station_names3=Oslo",
    )
    .history
    .streams;
    assert_eq!((&streams[0].grid, streams[0].time_mean), (&Grid::Native, false));
    let size = Some(GridSize { nlon: 21, nlat: 11 });
    assert_eq!(streams[1].grid, Grid::Box { west: 170.0, east: 190.0, south: -5.0, north: 5.0, size });
    assert_eq!(streams[1].vertical, VerticalAxis::Pressure(vec![85000.0, 50000.0]));
    assert_eq!((streams[1].time_mean, streams[1].float32, streams[1].compression), (true, true, 4));
    assert_eq!(streams[2].grid, Grid::Stations(vec![Station { name: "Oslo".into(), lon: 10.0, lat: 60.0 }]));
    assert_eq!(streams[2].file_name, "x-jw_baroclinic3.nc");
}

#[test]
fn senseless_streams_are_refused() {
    assert_each_refused(&[
        ("output_varnames1=omgea", "did you mean `omega`?"),
        ("output_varnames1=temperature", "the variables are ps"),
        ("output_grid=natve", "did you mean `native`?"),
        ("output_prefix=a/b", "folder"),
        ("output_grid=box", "four numbers"),
        ("output_box1=0,10,20,10", "encloses nothing"),
        ("output_box1=0,10,20,100", "past a pole"),
        ("output_stations1=1,2,3", "pairs"),
        ("output_stations1=45,120", "latitude of 120"),
        ("output_stations1=1,2 output_station_names1=a,b", "2 names for 1 stations"),
        ("interp_gridtype=1 interp_nlat=1 interp_nlon=8", "at least 2 points"),
        ("output_levels1=500", "needs a vertical axis"),
        ("output_vertical=height", "no levels"),
        ("output_vertical=height output_levels1=1,3,2", "rise or fall"),
        ("output_vertical=pressure output_levels1=85000", "in hPa"),
    ]);
}
