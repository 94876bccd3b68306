//! The diagnostics as named numbers, for their file.

use super::budget::{Baseline, CycleBudget, ENERGIES};
use super::extrema::StateSummary;
use crate::dynamics::Moment;
use crate::fields::Variable;
use crate::numerics::constants::GRAVITY;

pub struct Figure {
    pub name: String,
    pub long_name: String,
    pub units: String,
    /// `None` where it has no meaning yet.
    pub value: Option<f64>,
}

/// All that is printed, always in the same order. At step 0 there is no `baseline`, and no cycle to give rates.
pub fn figures(summary: &StateSummary, budget: &CycleBudget, baseline: Option<&Baseline>) -> Vec<Figure> {
    let mut figures = Vec::new();
    let mut add = |name: String, long_name: String, units: &str, value: Option<f64>| {
        figures.push(Figure {
            name: name.replace(' ', "_"),
            long_name,
            units: units.replace('²', "2"),
            value,
        });
    };
    for field in &summary.fields {
        let name = &field.name;
        for (end, suffix, word) in [(field.least, "min", "least"), (field.greatest, "max", "greatest")] {
            add(format!("{name}_{suffix}"), format!("{word} {name}"), field.units, Some(end.value));
            if let Some(level) = end.level {
                add(
                    format!("{name}_{suffix}_level"),
                    format!("level of the {word} {name}"),
                    "1",
                    Some(level as f64),
                );
            }
        }
        if field.sum.is_some() {
            let units = if Variable::from_name(name)
                .is_some_and(|variable| matches!(variable, Variable::Tracer(_)))
            {
                "Pa"
            } else {
                field.units
            };
            add(format!("{name}_sum"), format!("sum of {name}"), units, field.sum);
        }
    }
    add("mass".into(), "mass of the air".into(), "kg m-2", Some(summary.column_weight / GRAVITY));
    for (part, name) in ENERGIES.into_iter().enumerate() {
        let ((energy, rates), name) = (budget.energy(part), format!("{name} energy"));
        add(name.clone(), name.clone(), "J m-2", Some(energy));
        for (cause, rate) in ["dynamics", "forcing", "dissipation", "remap"].into_iter().zip(rates) {
            add(
                format!("{name}_{cause}"),
                format!("change of {name} by {cause}"),
                "W m-2",
                baseline.and(Some(rate)),
            );
        }
    }
    let drift = baseline.and_then(|baseline| budget.energy_drift(baseline));
    add("energy_drift".into(), "relative change of total energy since the first cycle".into(), "1", drift);
    for tracer in 0..budget.at(Moment::End).tracers.len() {
        let ((mass, rates), name) = (budget.tracer(tracer), Variable::Tracer(tracer));
        add(format!("{name}_mass"), format!("mass of {name}"), "kg m-2", Some(mass));
        for ((what, cause), rate) in
            [("mass", "dynamics"), ("mass", "forcing"), ("variance", "dynamics")].into_iter().zip(rates)
        {
            add(
                format!("{name}_{what}_{cause}"),
                format!("change of the {what} of {name} by {cause}"),
                "kg m-2 s-1",
                baseline.and(Some(rate)),
            );
        }
        let drift = baseline.and_then(|baseline| budget.tracer_drift(tracer, baseline));
        add(
            format!("{name}_mass_drift"),
            format!("relative change of the mass of {name} since the first cycle"),
            "1",
            drift,
        );
    }
    if let Some(mass) = budget.dry_air_mass() {
        add("dry_air_mass".into(), "mass of the dry air".into(), "kg m-2", Some(mass));
        let drift = baseline.map(|baseline| mass / baseline.mass - 1.0);
        add("dry_air_drift".into(), "relative change of the mass of the dry air".into(), "1", drift);
    }
    for (name, meaning, rate) in budget.water.into_iter().flat_map(|water| water.terms()) {
        add(name.into(), meaning.into(), "kg m-2 s-1", baseline.and(Some(rate)));
    }
    figures
}
