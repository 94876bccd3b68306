//! Restores each tracer's global mass within its bounds, and keeps account of what that leaves undone.
//!
//! CAAS (Bradley et al., 2019) clips each cell, and moves all by one share of their way to a bound. Its global sums are
//! the tracer step's only ones: those of what the step before delivered travel with them.

use std::cell::{RefCell, RefMut};

use super::cells::{CellMasses, Masses};
use super::interpolation::Arrivals;
use super::leaves::BLOCK;
use super::limiter::{Limit, Target};
use super::qlt::{Problem, Qlt};
use super::tally::{Outcome, Tally};
use crate::backend::{Device, Launch, Program};
use crate::dynamics::settings::{Fixer, Limiter, SemiLagrangian};
use crate::dynamics::{Action, Dycore};
use crate::kernel::{Cells, Field, GroupSums, Table};
use crate::mesh::{ElementOrder, LocalMesh};
use crate::numerics::WindowSum;
use crate::numerics::gll::POINTS;

pub struct MassFixer {
    pub actions: Vec<Action>,
    first_mass: GroupSums,
    /// Those of CAAS.
    masses: Option<Masses<GroupSums>>,
    qlt: Option<Qlt>,
    /// For CAAS, each level's share. For QLT, each group's total.
    table: Table,
    outcome: Outcome,
    /// With room for the table's values.
    state: RefCell<(Tally, Vec<f64>)>,
}

/// Fields whose sums count what happened to the trajectories.
pub struct Counts {
    pub moves: Field,
    pub crossings: Option<Field>,
}

impl MassFixer {
    /// `thickness` is that of the layers on which the tracers arrive.
    pub fn declare(
        program: &mut Program,
        core: &Dycore,
        settings: SemiLagrangian,
        arrivals: Arrivals,
        thickness: Field,
        counts: Counts,
    ) -> Self {
        let (&Dycore { fields, metrics, ref parameters, .. }, shape) = (core, *program.shape());
        let (fixer, is_split) = (settings.fixer, parameters.clock.split.is_some());
        let (is_caas, is_qlt) = (
            matches!(fixer, Fixer::Caas | Fixer::CaasInBlocks),
            matches!(fixer, Fixer::Qlt | Fixer::QltInBlocks | Fixer::QltOfColumns),
        );
        let group = match fixer {
            _ if is_split && !is_qlt => shape.levels,
            Fixer::Caas | Fixer::Qlt => 1,
            _ => BLOCK,
        };
        let mut actions = Vec::new();
        let sum = |program: &mut Program, actions: &mut Vec<Action>, field, rows, group| {
            let (launch, sums) = program.group_sums("mass_sums", field, rows, group);
            actions.push(Action::Run(launch));
            sums
        };
        let run = |launches: &[Launch]| Vec::from_iter(launches.iter().copied().map(Action::Run));

        let (cells, outlines) =
            (Masses::declare(program), (fixer == Fixer::QltOfColumns).then(|| Masses::declare(program)));
        if fixer != Fixer::Off {
            let kernel =
                CellMasses { arrivals, thickness, metrics, masses: cells, is_clipped: is_caas, outlines };
            actions.push(Action::Run(program.stage("cell_masses", kernel)));
        }
        let first_mass = sum(program, &mut actions, arrivals.first_mass, shape.elements, group);
        let masses = is_caas
            .then(|| cells.map(|cells| sum(program, &mut actions, cells.field(), shape.elements, group)));
        let table =
            program.tracer_table("mass fixer", if is_qlt { first_mass.groups() } else { shape.levels });
        let targets = is_qlt.then(|| program.tracer_cells("target mass of a cell"));
        let qlt = targets.map(|targets| {
            let order = parameters
                .cubed_sphere
                .map_or(ElementOrder::ByNumber, |(ne, _)| ElementOrder::AlongCurve { ne });
            Qlt::declare(
                program,
                Problem {
                    fixer,
                    order,
                    masses: cells,
                    outlines,
                    totals: table,
                    groups_trade: is_split,
                    targets,
                },
            )
        });
        actions.extend(qlt.iter().flat_map(|qlt| run(&qlt.upward)));
        actions.push(Action::Balance);
        actions.extend(qlt.iter().flat_map(|qlt| run(&qlt.downward)));

        let limit = Limit {
            arrivals,
            // As in HOMME, without a fixer the mass is that on the state's layers.
            thickness: if fixer == Fixer::Off { fields.state.dp } else { thickness },
            metrics,
            target: targets.map(Target::Given).or(is_caas.then_some(Target::Share(table))),
            is_least_squares: parameters.tracers.limiter == Limiter::Iterative,
            tracer_mass: fields.tracer_mass,
            delivered: cells.mass,
            overshoot: settings.prints_check.then_some(cells.least),
        };
        let (delivered, overshoot) = (limit.delivered.field(), limit.overshoot.map(Cells::field));
        actions.push(Action::Run(program.stage("tracer_limiter", limit)));
        let mut whole = |field: Field, rows| sum(program, &mut actions, field, rows, field.levels());
        let points = POINTS * shape.elements;
        let outcome = Outcome {
            delivered: whole(delivered, shape.elements),
            overshoot: overshoot.map(|field| whole(field, shape.elements)),
            moves: whole(counts.moves, points),
            crossings: counts
                .crossings
                .filter(|_| settings.prints_crossings)
                .map(|field| whole(field, points)),
        };
        let state = RefCell::new((Tally::new(shape.tracers, shape.precision), vec![0.0; first_mass.count()]));
        Self { actions, first_mass, masses, qlt, table, outcome, state }
    }

    pub fn upload(&self, device: &mut Device, mesh: &LocalMesh) {
        self.qlt.iter().for_each(|qlt| qlt.upload(device, mesh));
    }

    /// The work of [`Action::Balance`]. Collective.
    pub fn balance(&self, device: &mut Device) {
        let ((tally, values), sums) = (&mut *self.state.borrow_mut(), device.group_sums());
        let (first_mass, groups) = (&self.first_mass, self.first_mass.groups());
        tally.close_step(&self.outcome, sums);
        tally.open_step(|tracer| {
            sums[first_mass.index(tracer, 0)..][..groups]
                .iter()
                .copied()
                .fold(WindowSum::default(), WindowSum::merged)
                .value()
        });
        for (index, value) in values.iter_mut().enumerate() {
            let total = sums[first_mass.first + index].value();
            *value = self.masses.map_or(total, |masses| {
                let Masses { mass, least, most } =
                    masses.map(|of_cells| sums[of_cells.first + index].value());
                let room = if total > mass { most - mass } else { mass - least };
                // Any share past 1 ends at the bound.
                if room > 0.0 { ((total - mass) / room).clamp(-2.0, 2.0) } else { 0.0 }
            });
        }
        let levels_per_entry = if self.qlt.is_some() { 1 } else { first_mass.levels };
        device.write_tracer_table(self.table, |tracer, level| {
            values[tracer * groups + level / levels_per_entry]
        });
    }

    /// It may lack the latest step.
    pub fn tally(&self) -> RefMut<'_, Tally> {
        RefMut::map(self.state.borrow_mut(), |(tally, _)| tally)
    }

    /// With the latest step. Collective.
    pub fn closed_tally(&self, device: &mut Device) -> RefMut<'_, Tally> {
        let mut tally = self.tally();
        tally.close_step(&self.outcome, device.group_sums());
        tally
    }
}
