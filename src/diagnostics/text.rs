//! The diagnostics as people read them.

use std::fmt::{Display, Formatter, Result};

use super::budget::ENERGIES;
use super::extrema::RangeEnd;
use super::{Baseline, CycleBudget, StateSummary};
use crate::dynamics::Moment;
use crate::fields::Variable;
use crate::numerics::constants::{DAY, GRAVITY};

/// Seconds, hours or days, whichever suits.
pub fn model_time(seconds: f64) -> String {
    let (count, unit) = match seconds {
        ..3600.0 => (seconds, "s"),
        ..DAY => (seconds / 3600.0, "h"),
        _ => (seconds / DAY, "d"),
    };
    format!("{} {unit}", (count * 1e3).round() / 1e3)
}

impl Display for RangeEnd {
    fn fmt(&self, out: &mut Formatter) -> Result {
        write!(
            out,
            "{:>23.14e} {:>5}",
            self.value,
            self.level.map_or(String::new(), |level| level.to_string())
        )
    }
}

impl Display for StateSummary {
    fn fmt(&self, out: &mut Formatter) -> Result {
        writeln!(out, "  {:<18}{:>23} level{:>23} level{:>23}", "field", "minimum", "maximum", "sum")?;
        for field in &self.fields {
            let sum = field.sum.map_or(String::new(), |sum| format!("{sum:>23.14e}"));
            let line = format!(
                "  {:<18}{}{}{sum}",
                format!("{} ({})", field.name, field.units),
                field.least,
                field.greatest
            );
            writeln!(out, "{}", line.trim_end())?;
        }
        write!(
            out,
            "  {:<18}{:>23.14e}  = {:.14e} Pa",
            "mass (kg/m²)",
            self.column_weight / GRAVITY,
            self.column_weight
        )
    }
}

impl CycleBudget {
    /// The table of a cycle. Drifts are shown once the baseline has been taken.
    pub fn table(&self, baseline: &Baseline) -> impl Display {
        std::fmt::from_fn(move |out| {
            self.write_energy(out, baseline).and_then(|()| self.write_tracers(out, baseline))
        })
    }

    fn write_energy(&self, out: &mut Formatter, baseline: &Baseline) -> Result {
        write!(
            out,
            "  {:<18}{:>23}{:>16}{:>16}{:>16}{:>16}",
            "energy", "J/m²", "dynamics W/m²", "forcing", "dissipation", "remap"
        )?;
        for (part, name) in ENERGIES.into_iter().enumerate() {
            let (energy, rates) = self.energy(part);
            write_row(out, name, energy, rates)?;
        }
        self.energy_drift(baseline).map_or(Ok(()), |drift| write_row(out, "energy drift", drift, []))
    }

    fn write_tracers(&self, out: &mut Formatter, baseline: &Baseline) -> Result {
        let tracers = self.at(Moment::End).tracers.len();
        if tracers > 0 {
            write!(
                out,
                "\n  {:<18}{:>23}{:>16}{:>16}{:>16}{:>16}",
                "tracer", "kg/m²", "dynamics, per s", "forcing", "∫q² per s", "drift"
            )?;
        }
        for tracer in 0..tracers {
            let ((mass, rates), name) = (self.tracer(tracer), format!("{} mass", Variable::Tracer(tracer)));
            write_row(out, &name, mass, rates.into_iter().chain(self.tracer_drift(tracer, baseline)))?;
        }
        if let Some(mass) = self.dry_air_mass() {
            write_row(out, "dry air mass", mass, [])?;
            write_row(out, "dry air drift", mass / baseline.mass - 1.0, [])?;
        }
        let Some(water) = self.water else { return Ok(()) };
        let [change, rest @ ..] = water.terms().map(|(.., rate)| rate * DAY);
        write!(out, "\n  {:<18}{:>23}", "water", "change")?;
        ["evaporation", "rain", "imbalance", "precl", "precl less rain"]
            .iter()
            .try_for_each(|name| write!(out, "{name:>16}"))?;
        write_row(out, "mm a day", change, rest)
    }
}

fn write_row(out: &mut Formatter, name: &str, value: f64, changes: impl IntoIterator<Item = f64>) -> Result {
    write!(out, "\n  {name:<18}{value:>23.14e}")?;
    changes.into_iter().try_for_each(|change| write!(out, "{change:>16.7e}"))
}
