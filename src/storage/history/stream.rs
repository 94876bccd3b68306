//! A stream of a run that is under way.

use std::sync::Arc;

use super::mean::Mean;
use super::schema::Schema;
use super::settings::StepSchedule;

pub struct ActiveStream {
    pub schema: Arc<Schema>,
    pub schedule: StepSchedule,
    pub mean: Option<Mean>,
}

impl ActiveStream {
    /// Whether the state at this step goes into a record, alone or as part of a mean.
    pub fn samples(&self, step: u64) -> bool {
        match self.mean {
            // A mean goes on after the run's last record, in case the run is continued.
            Some(_) => {
                step > self.schedule.start
                    && (step <= self.schedule.end || self.schema.stream.schedule.end.is_none())
            }
            None => self.schedule.is_due(step),
        }
    }
}
