//! The range of each field, and the hash of the state.

use super::column_range::{AirRanges, ColumnRange, Measured, TracerRanges};
use super::energy::{AirSums, TracerSums};
use crate::backend::{Device, Launch, Program};
use crate::dynamics::Dycore;
use crate::fields::{Derived, Variable};
use crate::kernel::{Extrema, Hash, Reduction, Space, Sum, Surface, Totals};
use crate::physics::Tendencies;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RangeEnd {
    pub value: f64,
    /// From 1 at the top; the highest of those that tie. `None` for a surface.
    pub level: Option<usize>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct FieldRange {
    pub name: String,
    pub units: &'static str,
    pub least: RangeEnd,
    pub greatest: RangeEnd,
    /// Over all element points and levels. For a tracer, the area integral of its mass instead.
    pub sum: Option<f64>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct StateSummary {
    pub fields: Vec<FieldRange>,
    /// The mean weight of a column, without the pressure at the model top, Pa.
    pub column_weight: f64,
    /// Of every bit of the prognostic state, and of where it stands.
    pub hash: u64,
}

/// One line of the summary, among a program's totals.
struct Line {
    name: String,
    units: &'static str,
    extrema: Extrema,
    has_levels: bool,
    sum: Option<Sum>,
}

impl Line {
    fn of_columns(
        all: &mut Reduction,
        name: &str,
        units: &'static str,
        range: ColumnRange,
        weights: Surface,
    ) -> Self {
        let (extrema, sum) =
            (all.extrema_of_columns(range.extrema, range.levels), Some(all.sum(range.sum, weights)));
        Self { name: name.into(), units, extrema, has_levels: true, sum }
    }

    fn of_surface(
        all: &mut Reduction,
        name: &str,
        units: &'static str,
        surface: Surface,
        weights: Option<Surface>,
    ) -> Self {
        let (extrema, sum) =
            (all.extrema_of_surface(surface), weights.map(|weights| all.sum(surface, weights)));
        Self { name: name.into(), units, extrema, has_levels: false, sum }
    }
}

pub struct Summaries {
    /// Those of the air and of the tracers, which also leave the budget's sums of each column.
    pub(super) kernels: [Option<Launch>; 2],
    launches: Vec<Launch>,
    lines: Vec<Line>,
    column_weight: Sum,
    hash: (Launch, Hash),
}

impl Summaries {
    /// `area` is that of each column. `sharers` counts the element points at each, since HOMME's sums do.
    pub(super) fn declare(
        program: &mut Program,
        core: &Dycore,
        derived: &mut Derived,
        forcing: Option<Tendencies>,
        [area, sharers]: [Surface; 2],
        (air_sums, tracer_sums): (AirSums, TracerSums),
    ) -> Self {
        let (fields, state, tracers) = (core.fields, core.fields.state, core.parameters.tracers.count);
        let levels = program.shape().levels;
        let lowest = program.surface("lowest temperature");
        let mut of_air = vec![
            ("u", "m/s", Measured::Stored(state.wind.u)),
            ("v", "m/s", Measured::Stored(state.wind.v)),
            ("theta_dp", "K Pa", Measured::Stored(state.theta_dp)),
            ("dp3d", "Pa", Measured::Stored(state.dp)),
            ("dz", "m", Measured::LayerDepth),
            ("T", "K", Measured::Temperature { lowest }),
        ];
        let (thickness, before_surfaces) = (3, of_air.len());
        if let Some(Tendencies { wind, temperature, tracer_mass }) = forcing {
            of_air.extend([
                ("u forcing", "m/s²", Measured::Stored(wind.u)),
                ("v forcing", "m/s²", Measured::Stored(wind.v)),
                ("T forcing", "K/s", Measured::Stored(temperature)),
            ]);
            of_air.extend(
                (tracers > 0).then(|| ("Q forcing", "Pa/s", Measured::Stored(tracer_mass.tracer(0)))),
            );
        }
        let ranges = Vec::from_iter(of_air.iter().map(|&(.., measured)| {
            (measured, ColumnRange::declare(|name| program.in_double(|program| program.surface(name))))
        }));
        let of_tracers = ColumnRange {
            sum: tracer_sums.sums[0],
            ..ColumnRange::declare(|name| program.in_double(|program| program.tracer_surface(name)))
        };

        let kernel = AirRanges { atmosphere: derived.atmosphere, ranges: ranges.clone(), sums: air_sums };
        let (air_kernel, kernel) = (
            program.column_in_double("extrema", Space::Nodes, levels, kernel),
            TracerRanges { range: of_tracers, sums: tracer_sums },
        );
        let kernels = [
            Some(air_kernel),
            (tracers > 0).then(|| program.column_in_double("tracer_extrema", Space::Nodes, levels, kernel)),
        ];
        let mut launches = Vec::from_iter(kernels.into_iter().flatten());
        let (reduction, (lines, column_weight)) = program.reduction("global_extrema", |all| {
            let named = of_air.iter().zip(&ranges);
            let mut lines =
                Vec::from_iter(named.map(|(&(name, units, _), &(_, range))| {
                    Line::of_columns(all, name, units, range, sharers)
                }));
            let surfaces = [
                Line::of_surface(all, "T lowest", "K", lowest, None),
                Line::of_surface(all, "ps", "Pa", fields.surface_pressure, Some(sharers)),
            ];
            lines.splice(before_surfaces..before_surfaces, surfaces);
            lines.extend((0..tracers).map(|tracer| {
                Line::of_columns(
                    all,
                    &Variable::Tracer(tracer).to_string(),
                    "kg/kg",
                    of_tracers.tracer(tracer),
                    area,
                )
            }));
            (lines, all.sum(ranges[thickness].1.sum, area))
        });
        let prognostics =
            state.fields().into_iter().chain((0..tracers).map(|tracer| fields.tracer_mass.tracer(tracer)));
        let hash = program.reduction("state_hash", |all| all.hash(prognostics));
        launches.extend([reduction, hash.0]);
        Self { kernels, launches: derived.with_inputs(program, &launches), lines, column_weight, hash }
    }

    /// Launches what summarises the present state.
    pub fn measure(&self, device: &mut Device) {
        device.run_all(&self.launches);
    }

    /// Collective.
    pub fn state_hash(&self, device: &mut Device) -> u64 {
        device.run(self.hash.0);
        device.totals().hash(self.hash.1)
    }

    /// As last measured, on a mesh of this area.
    pub(super) fn read(&self, totals: &Totals, area: f64) -> StateSummary {
        let range = |line: &Line| {
            let [least, greatest] = totals
                .extrema(line.extrema)
                .map(|end| RangeEnd { value: end.value, level: line.has_levels.then_some(end.level + 1) });
            FieldRange {
                name: line.name.clone(),
                units: line.units,
                least,
                greatest,
                sum: line.sum.map(|sum| totals.sum(sum)),
            }
        };
        StateSummary {
            fields: self.lines.iter().map(range).collect(),
            column_weight: totals.sum(self.column_weight) / area,
            hash: totals.hash(self.hash.1),
        }
    }
}
