//! What a launch touches: all that a backend must know of it to give it room, and to count its traffic.

use super::arrays::Place;
use super::code::{Address, Code, Operation};

/// How a launch uses one array, or one tracer's member of it.
#[derive(Clone, Debug)]
pub struct Access {
    pub place: Place,
    pub reads: bool,
    pub writes: bool,
    /// Whether it reads before it writes, and so needs what the array held.
    pub needs_contents: bool,
    /// Whether elements read it at their points.
    pub by_elements: bool,
    /// Whether they read it at their neighbours' cells.
    pub around: bool,
    /// Whether it is read, and written, other than under a `somewhere` or a flag.
    pub always: [bool; 2],
    /// Whether other ranks need what is written.
    pub published: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Usage {
    pub accesses: Vec<Access>,
    /// The top levels that a stage works on, or a column's depth.
    pub levels: usize,
    /// The number of tracers if the kernel loops over them, else 1.
    pub members: usize,
    /// Parts emitted for each member.
    pub parts: usize,
    pub profiles: usize,
    pub profile_levels: usize,
}

impl Usage {
    /// That of a launch which has touched nothing yet.
    pub fn new(levels: usize) -> Self {
        Self { levels, members: 1, ..Self::default() }
    }

    pub fn of(code: &Code, tracers: usize) -> Self {
        let mut usage = Self { profile_levels: code.profile_levels(), ..Self::new(code.levels) };
        for site in code.sites() {
            if site.is_per_tracer() {
                usage.members = tracers;
            }
            if let Operation::Emit { part, .. } = site.instruction.operation {
                usage.parts = usage.parts.max(part + 1);
            }
            let Some((address, writes)) = site.instruction.access() else { continue };
            if let Address::Profile(profile, _) = address {
                usage.profiles = usage.profiles.max(profile.0 + 1);
            }
            let Some(place) = address.place() else { continue };
            let access = usage.add_at_times(place, writes);
            access.always[usize::from(writes)] |= !site.is_seldom();
            access.by_elements |= matches!(address, Address::Line(_));
            access.around |= matches!(address, Address::Around(..));
            access.published |= matches!(site.instruction.operation, Operation::Publish(_));
        }
        usage
    }

    /// Notes a read or a write.
    pub fn add(&mut self, place: Place, writes: bool) {
        self.add_at_times(place, writes).always[usize::from(writes)] = true;
    }

    fn add_at_times(&mut self, place: Place, writes: bool) -> &mut Access {
        let index = self.accesses.iter().position(|access| access.place == place).unwrap_or_else(|| {
            self.accesses.push(Access {
                place,
                reads: false,
                writes: false,
                needs_contents: !writes,
                by_elements: false,
                around: false,
                always: [false; 2],
                published: false,
            });
            self.accesses.len() - 1
        });
        let access = &mut self.accesses[index];
        access.reads |= !writes;
        access.writes |= writes;
        access
    }

    pub fn reads(&self, place: Place) -> bool {
        self.accesses.iter().any(|access| access.reads && access.place.overlaps(place))
    }
}
