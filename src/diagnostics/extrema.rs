//! The range of each field.

use super::{Diagnostics, Globe};
use crate::backend::{
    Column, ColumnKernel, Device, Field, Launch, Level, Point, Profile, Program, Real, Surface, Var,
};
use crate::dynamics::Model;
use crate::fields::Variable;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Extremum {
    pub value: f64,
    /// From 1 at the top; the highest of those that tie. `None` for a surface.
    pub level: Option<usize>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Extrema {
    pub name: String,
    pub units: &'static str,
    pub least: Extremum,
    pub greatest: Extremum,
    /// Over all element points and levels. For a tracer, the area integral of its mass instead.
    pub sum: Option<f64>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct StateSummary {
    pub fields: Vec<Extrema>,
    /// The mean weight of a column, without the pressure at the model top, Pa.
    pub column_weight: f64,
}

pub(super) struct Kernels {
    results: Results,
    /// A survey of each field that can hold a quantity of the summary.
    surveys: Vec<(Field, Launch)>,
}

/// For each column: its extrema, their levels, its sum, and its lowest layer's value.
#[derive(Clone, Copy)]
struct Results {
    extrema: [Surface; 2],
    levels: [Surface; 2],
    sum: Surface,
    lowest: Surface,
}

impl Kernels {
    pub fn declare(program: &mut Program, model: &Model) -> Self {
        let [least, greatest, least_level, greatest_level, sum, lowest] =
            ["column survey"; 6].map(|name| program.surface(name));
        let results =
            Results { extrema: [least, greatest], levels: [least_level, greatest_level], sum, lowest };
        let fields = model.fields.state.fields().into_iter().chain([model.derived.result()]);
        let fields = fields.chain(tendencies(model).into_iter().map(|(_, _, field)| field));
        Self {
            results,
            surveys: fields
                .map(|field| (field, program.column("extrema", Survey { field, results })))
                .collect(),
        }
    }

    fn survey(
        &self,
        device: &mut Device,
        globe: &mut Globe,
        name: &str,
        units: &'static str,
        field: Field,
    ) -> Extrema {
        let (_, launch) =
            self.surveys.iter().find(|(surveyed, _)| *surveyed == field).expect("declared above");
        device.run(*launch);
        let Results { extrema, levels, sum, .. } = self.results;
        let [least, greatest] = [(0, 1.0), (1, -1.0)].map(|(i, sign)| {
            let [value, level] = globe.least(device, sign, extrema[i], Some(levels[i]));
            Extremum { value, level: Some(level as usize + 1) }
        });
        Extrema { name: name.to_owned(), units, least, greatest, sum: Some(globe.point_sum(device, sum)) }
    }
}

/// The forcing of a forced run.
fn tendencies(model: &Model) -> Vec<(&'static str, &'static str, Field)> {
    let Some(physics) = model.physics() else { return Vec::new() };
    let mut fields = vec![
        ("u forcing", "m/s²", physics.u_tendency),
        ("v forcing", "m/s²", physics.v_tendency),
        ("T forcing", "K/s", physics.temperature_tendency),
    ];
    fields.extend((physics.tracers > 0).then(|| ("Q forcing", "Pa/s", physics.mass_tendency.tracer(0))));
    fields
}

fn of_surface(
    device: &mut Device,
    globe: &mut Globe,
    name: &str,
    units: &'static str,
    surface: Surface,
) -> Extrema {
    let [least, greatest] =
        [1.0, -1.0].map(|sign| Extremum { value: globe.least(device, sign, surface, None)[0], level: None });
    Extrema { name: name.to_owned(), units, least, greatest, sum: None }
}

impl Diagnostics {
    /// Collective.
    pub fn summary(&self, model: &Model, device: &mut Device, globe: &mut Globe) -> StateSummary {
        let (kernels, state, derived) = (&self.surveys, model.fields.state, &model.derived);
        let mut fields = Vec::new();
        for (name, units, field) in [
            ("u", "m/s", state.u),
            ("v", "m/s", state.v),
            ("theta_dp", "K Pa", state.theta_dp),
            ("dp3d", "Pa", state.dp),
        ] {
            fields.push(kernels.survey(device, globe, name, units, field));
        }
        let column_weight = globe.mean(device, kernels.results.sum);

        let depth = derived.layer_depth(device);
        fields.push(kernels.survey(device, globe, "dz", "m", depth));
        let temperature = derived.compute(device, Variable::T);
        fields.push(kernels.survey(device, globe, "T", "K", temperature));
        fields.push(of_surface(device, globe, "T lowest", "K", kernels.results.lowest));
        let sum = Some(globe.point_sum(device, model.fields.surface_pressure));
        fields.push(Extrema { sum, ..of_surface(device, globe, "ps", "Pa", model.fields.surface_pressure) });
        for (name, units, field) in tendencies(model) {
            fields.push(kernels.survey(device, globe, name, units, field));
        }
        for (tracer, [mass, _]) in self.budgets.tracer_means(device, globe).into_iter().enumerate() {
            let variable = Variable::Tracer(tracer);
            let mixing_ratio = derived.compute(device, variable);
            let sum = Some(mass * globe.area);
            fields.push(Extrema {
                sum,
                ..kernels.survey(device, globe, &variable.to_string(), "kg/kg", mixing_ratio)
            });
        }
        StateSummary { fields, column_weight }
    }
}

struct Survey {
    field: Field,
    results: Results,
}

impl ColumnKernel for Survey {
    #[inline(always)]
    fn column<C: Column>(&self, column: C) {
        let ([values], zero) = (Profile::list(), C::R::zero());
        for k in column.layers() {
            k.set(values, k.load(self.field));
        }
        let mut extrema = [Var::new(C::R::lit(f64::INFINITY)), Var::new(C::R::lit(f64::NEG_INFINITY))];
        let (mut levels, mut sum) = ([Var::new(zero), Var::new(zero)], Var::new(zero));
        for k in column.downward(0..column.depth()) {
            let value = k.get(values);
            for (i, is_beyond) in
                [value.lt(extrema[0].get()), value.gt(extrema[1].get())].into_iter().enumerate()
            {
                extrema[i].set(C::R::select(is_beyond, value, extrema[i].get()));
                levels[i].set(C::R::select(is_beyond, k.index(), levels[i].get()));
            }
            sum.increase(value);
        }
        for k in column.once() {
            for i in 0..2 {
                k.store_surface(self.results.extrema[i], extrema[i].get());
                k.store_surface(self.results.levels[i], levels[i].get());
            }
            k.store_surface(self.results.sum, sum.get());
            k.store_surface(self.results.lowest, k.fixed(values, column.depth() - 1));
        }
    }
}
