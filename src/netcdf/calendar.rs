//! Dates, as CF's calendars count them.

use super::epoch::Epoch;
use super::{Unit, Variable};
use crate::numerics::constants::DAY;

/// The days before each month, in a year without a leap day.
const MONTH_STARTS: [i64; 12] = [0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334];
/// The standard calendar is Julian before this day.
const REFORM: [i64; 3] = [1582, 10, 15];

/// Seconds, in two parts so that a short time after a late date keeps its digits.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Moment {
    epoch: f64,
    after: f64,
}

impl Moment {
    pub fn seconds_since(self, other: Self) -> f64 {
        (self.epoch - other.epoch) + (self.after - other.after)
    }
}

impl Variable {
    /// What each value of this time stands for. `None` if it is no time, or its date or calendar is unknown.
    pub fn moments(&self) -> Option<impl Fn(f64) -> Option<Moment> + use<>> {
        let calendar = self.attributes.text("calendar").unwrap_or("standard").trim().to_lowercase();
        let epoch = match self.epoch() {
            Some(Epoch::Date(date, seconds)) => days_to(date, &calendar)? as f64 * DAY + seconds,
            Some(Epoch::Named(_)) | None => 0.0,
            Some(Epoch::Unknown(_)) => return None,
        };
        let days = self.size_in(Unit::DAY)?;
        Some(move |value: f64| {
            Some(Moment { epoch, after: value * days * DAY }).filter(|moment| moment.after.is_finite())
        })
    }
}

/// From the start of year 1.
fn days_to([year, month, day]: [i64; 3], calendar: &str) -> Option<i64> {
    // The years whose February is past.
    let februaries = year - i64::from(month <= 2);
    let leap_days = match calendar {
        "360_day" => 30 * (month - 1) - MONTH_STARTS[month as usize - 1] - 5 * (year - 1),
        "noleap" | "365_day" => 0,
        "all_leap" | "366_day" => februaries,
        "standard" | "gregorian" if [year, month, day] < REFORM => februaries.div_euclid(4) - 2,
        "julian" => februaries.div_euclid(4) - 2,
        "standard" | "gregorian" | "proleptic_gregorian" => {
            februaries.div_euclid(4) - februaries.div_euclid(100) + februaries.div_euclid(400)
        }
        _ => return None,
    };
    Some(365 * (year - 1) + MONTH_STARTS[month as usize - 1] + day - 1 + leap_days)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_calendar_has_its_leap_days() {
        let days = |calendar, from, to| days_to(to, calendar).unwrap() - days_to(from, calendar).unwrap();
        assert_eq!(days("standard", [1900, 1, 1], [1970, 1, 1]), 25_567);
        assert_eq!(days("standard", [1582, 10, 4], [1582, 10, 15]), 1);
        // As NCEP's older files count.
        assert_eq!(days("standard", [1, 1, 1], [1948, 1, 1]) * 24, 17_067_072);
        for (calendar, february) in
            [("proleptic_gregorian", 29), ("noleap", 28), ("360_day", 30), ("all_leap", 29)]
        {
            assert_eq!(days(calendar, [2000, 2, 1], [2000, 3, 1]), february);
        }
        assert_eq!(days("360_day", [2000, 12, 30], [2001, 1, 1]), 1);
    }

    #[test]
    fn an_epoch_counts_in_its_time_zone() {
        let moment = |date: &str| {
            Variable::new("time", &[]).with("units", format!("hours since {date}")).moments().unwrap()(0.0)
                .unwrap()
        };
        for date in [
            "2000-01-01T00:00:30Z",
            "2000-01-01T00:00:30+00:00",
            "2000-01-01 06:00:30 +06:00",
            "2000-01-01 05:30:30.0 +0530",
            "1999-12-31 18:00:30 -6:00",
            "1999-12-31 18:00:30 -6",
        ] {
            assert_eq!(moment(date).seconds_since(moment("2000-01-01")), 30.0, "{date}");
        }
    }
}
