//! Work that a cycle now and then begins with.

use super::running::Simulation;

/// A lone rank sorts its parcels after so many steps, rounded up to whole cycles. Others do at each hand-over.
const SORTING_STEPS: u64 = 32;

#[derive(Clone, Copy, PartialEq)]
pub enum Chore {
    RestoringMass,
    SortingParcels,
}

impl Simulation {
    /// Those that the run has, each with the steps from one time to the next.
    pub fn chores(&self) -> impl Iterator<Item = (Chore, u64)> + use<> {
        let restoring =
            self.model.mass_restoring.as_ref().map(|restoring| (Chore::RestoringMass, restoring.period));
        let sorts = self.model.cycle.parcels.is_some() && self.ranks.size() == 1;
        let sorting =
            (Chore::SortingParcels, SORTING_STEPS.next_multiple_of(self.model.clock().steps_per_cycle()));
        restoring.into_iter().chain(sorts.then_some(sorting))
    }

    /// Those that the next cycle begins with. The second has them all, so that short checks meet them.
    pub fn chores_due(&self) -> impl Iterator<Item = Chore> + use<> {
        let (step, second) = (self.step, self.model.clock().steps_per_cycle());
        let is_due = move |period| step == second || (step > 0 && step.is_multiple_of(period));
        self.chores().filter(move |&(_, period)| is_due(period)).map(|(chore, _)| chore)
    }

    /// Collective.
    pub fn do_chores(&mut self) {
        self.chores_due().for_each(|chore| self.do_chore(chore));
    }

    /// Collective.
    pub fn do_chore(&mut self, chore: Chore) {
        match chore {
            Chore::RestoringMass => self.restore_mass(),
            Chore::SortingParcels => {
                self.model.cycle.parcels.iter().for_each(|own| own.lodging.sort(&mut self.device))
            }
        }
    }

    fn restore_mass(&mut self) {
        let now = self.budget();
        let restoring = self.model.mass_restoring.as_mut();
        let notice =
            restoring.and_then(|restoring| restoring.restore(&mut self.device, &now, &self.baseline));
        notice.filter(|_| self.ranks.is_root()).inspect(|notice| log::warn!("{notice}"));
    }
}
