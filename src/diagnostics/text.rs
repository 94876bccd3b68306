//! The diagnostics as people read them.

use std::fmt::{Display, Formatter, Result};

use super::budget::Intervals;
use super::extrema::RangeEnd;
use super::{Baseline, Budget, CycleBudget, StateSummary};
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
            self.write_energy(out)?;
            if let Some(&start) = baseline.first_cycle.first() {
                write!(
                    out,
                    "\n  {:<18}{:>23.14e}",
                    "energy drift",
                    (self.at(Moment::End).total_energy() - start) / start
                )?;
            }
            self.write_tracers(out, baseline.first_cycle.get(1..).unwrap_or_default())
        })
    }

    fn write_energy(&self, out: &mut Formatter) -> Result {
        use Moment::*;
        let Intervals { forcing, dissipation, cycle } = self.intervals;
        let changes = [
            (Forced, End, cycle),
            (Start, Forced, forcing),
            (BeforeDissipation, AfterDissipation, dissipation),
            (BeforeRemap, End, cycle),
        ];
        write!(
            out,
            "  {:<18}{:>23}{:>16}{:>16}{:>16}{:>16}",
            "energy", "J/m²", "dynamics W/m²", "forcing", "dissipation", "remap"
        )?;
        for (row, name) in ["kinetic", "internal", "potential", "total"].into_iter().enumerate() {
            let energy =
                |budget: &Budget| budget.energy.get(row).copied().unwrap_or_else(|| budget.total_energy());
            write!(out, "\n  {name:<18}{:>23.14e}", energy(self.at(End)))?;
            for (from, to, interval) in changes {
                write!(out, "{:>16.7e}", (energy(self.at(to)) - energy(self.at(from))) / interval)?;
            }
        }
        Ok(())
    }

    fn write_tracers(&self, out: &mut Formatter, first_masses: &[f64]) -> Result {
        let [start, forced, end] =
            [Moment::Start, Moment::Forced, Moment::End].map(|moment| &self.at(moment).tracers);
        let cycle = self.intervals.cycle;
        if !end.is_empty() {
            write!(
                out,
                "\n  {:<18}{:>23}{:>16}{:>16}{:>16}{:>16}",
                "tracer", "kg/m²", "dynamics, per s", "forcing", "∫q² per s", "drift"
            )?;
        }
        for (tracer, &[mass, variance]) in end.iter().enumerate() {
            write!(out, "\n  {:<18}{mass:>23.14e}", format!("{} mass", Variable::Tracer(tracer)))?;
            for change in
                [mass - forced[tracer][0], forced[tracer][0] - start[tracer][0], variance - forced[tracer][1]]
            {
                write!(out, "{:>16.7e}", change / cycle)?;
            }
            if let Some(first) = first_masses.get(tracer).filter(|&&first| first > 0.0) {
                write!(out, "{:>16.7e}", (mass - first) / first)?;
            }
        }
        if self.moist {
            write!(out, "\n  {:<18}{:>23.14e}", "dry air mass", self.at(Moment::End).mass - end[0][0])?;
        }
        Ok(())
    }
}
