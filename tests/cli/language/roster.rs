//! The list whose length changes: its kernels, its sorting and its alarms.

use isobar::backend::Roster;
use isobar::kernel::{Field, FreePoint, PointKernel, Real};

use super::on_every_layout;

const ROOM: usize = 3000;
/// More than three tiers of a GPU's scan hold.
const BINS: usize = 40_000;
const ALARM: u16 = 7;

/// Copies the keys in their order, and reports each of 77.
struct InOrder {
    keys: Field,
    order: Field,
    sorted: Field,
}

impl PointKernel for InOrder {
    #[inline(always)]
    fn point<P: FreePoint>(&self, at: P) {
        let entry = at.load(self.order);
        let key = at.gather_entry(self.keys, entry);
        at.alarm_about(ALARM, entry.truncated(), entry.ge(0.0) & key.ge(77.0) & key.le(77.0));
        at.store(self.sorted, key);
    }
}

#[test]
fn entries_are_sorted_as_the_roster_grows_and_shrinks() {
    on_every_layout("ne=1", |layout| {
        let (mut device, (launches, sorting, [keys, order, sorted])) = layout.device(3, 0, |program| {
            let (roster, names) = (Roster(ROOM), ["keys", "order", "sorted"]);
            let fields @ [keys, order, sorted] = names.map(|name| roster.field(program, name));
            let (sort, sorting) = roster.sorting(program, "sort", (keys, BINS), order);
            ([sort, roster.kernel(program, "in_order", InOrder { keys, order, sorted })], sorting, fields)
        });
        let key = |entry: usize| {
            [entry * entry * 7919 % BINS, 77, BINS - 1][usize::min(entry % 5, 2) * (entry % 2)]
        };
        for (kept, count) in [(0, 0), (0, 1), (1, 1003), (1003, ROOM), (13, 13)] {
            device.enrol(&[keys], kept, count - kept, |_, entry| key(kept + entry) as f64);
            device.run_all(&launches);
            let mut expected = Vec::from_iter((0..count).map(key));
            let first_of_77 = expected.iter().position(|&key| key == 77).map(|entry| (ALARM, entry as u64));
            assert_eq!(device.check().unwrap().map(|alarm| (alarm.code, alarm.node_id)), first_of_77);

            expected.sort_unstable();
            let [mut entries, got] = [order, sorted].map(|field| {
                let mut values = vec![0.0; count];
                device.read_entries(field, 0, &mut values);
                Vec::from_iter(values.into_iter().map(|value| value as usize))
            });
            entries.sort_unstable();
            assert!(got == expected && entries.into_iter().eq(0..count), "{count}, {:?}", layout.execution);
            for bound in [0, 77, 78, 1025, 33_000, BINS - 1, BINS] {
                assert_eq!(
                    device.entries_below(sorting, bound),
                    expected.partition_point(|&key| key < bound)
                );
            }
        }
    });
}
