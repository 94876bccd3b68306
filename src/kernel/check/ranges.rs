//! No index leaves its array. A computed one is held within it at run time; all others are known here.

use std::collections::BTreeMap;
use std::ops::Range;

use super::fault::{Fault, require};
use crate::kernel::arrays::{Array, Profile, Space};
use crate::kernel::code::{Address, Body, Code, Operation, Over, ProfileLevel, Site};
use crate::numerics::gll::NP;

pub(super) fn check(code: &Code, arrays: &[Array]) -> Result<(), Fault> {
    let (own_space, sites) = (code.space(), code.sites());
    for site in &sites {
        let levels =
            site.phase().and_then(|phase| phase.over.levels().cloned()).unwrap_or(0..code.levels as isize);
        match (site.instruction.operation, site.instruction.access()) {
            (Operation::Point(p) | Operation::PointRow(p), _) => {
                require(p < NP, || out_of("the points that `for_points!` visits"))?
            }
            (Operation::Alarm(_), _) => require(own_space == Space::Nodes, || Fault::OtherSpace("an alarm"))?,
            (_, Some((Address::Profile(_, level), _))) => {
                profile(level, &levels, code.profile_levels() as isize)?
            }
            (_, Some((address, _))) => array(code, site, address, arrays, &levels)?,
            _ => {}
        }
    }
    parts(code, &sites)
}

fn out_of(what: &str) -> Fault {
    Fault::OutOfRange(what.to_owned())
}

fn profile(level: ProfileLevel, levels: &Range<isize>, depth: isize) -> Result<(), Fault> {
    let reached = match level {
        ProfileLevel::Near(offset) => levels.start + offset..levels.end + offset,
        ProfileLevel::Fixed(level) => level..level + 1,
        ProfileLevel::Computed => 0..depth + 1,
    };
    let margin = Profile::MARGIN as isize;
    require(reached.start >= -margin && reached.end <= depth + margin, || out_of("a profile"))
}

fn array(
    code: &Code,
    site: &Site,
    address: Address,
    arrays: &[Array],
    levels: &Range<isize>,
) -> Result<(), Fault> {
    let place = address.place().expect("profiles are checked apart");
    let array = arrays.get(place.array as usize).ok_or_else(|| out_of("the program's arrays"))?;
    let outside = || out_of(&format!("'{}'", array.name));
    require(place.is_per_tracer() || (place.member as usize) < array.members, outside)?;

    require(array.precision.bytes() <= code.precision.bytes(), || Fault::OtherPrecision(array.name))?;

    // An element's inputs are fetched either for all tracers at once, or for each in its turn.
    let is_fetched = matches!(address, Address::Line(_) | Address::Cell(_) | Address::Around(..));
    let suits_loop = if is_fetched {
        place.is_per_tracer() == site.is_per_tracer()
    } else {
        site.is_per_tracer() || !place.is_per_tracer()
    };
    require(suits_loop, || Fault::WrongTracer(array.name))?;

    let is_own = matches!(address, Address::Line(_) | Address::Here(_) | Address::Near(..) | Address::Row(_));
    require(!is_own || array.space == code.space(), || Fault::OtherSpace(array.name))?;
    match (address, array.space) {
        (Address::Metric(_, term), Space::Points { terms }) => require(term < terms, outside),
        (Address::OfPoint(_, p), _) => require(p < NP && levels.end <= place.levels as isize, outside),
        (Address::Line(_) | Address::Here(_) | Address::GatheredHere(_) | Address::Table(_), _) => {
            require(levels.start >= 0 && levels.end <= place.levels as isize, outside)
        }
        _ => Ok(()),
    }
}

/// Every part up to the last is emitted at every point, outside any `repeat`, and nodes ask for no other.
fn parts(code: &Code, sites: &[Site]) -> Result<(), Fault> {
    let mut emitted: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
    for site in sites {
        if let Operation::Emit { part, point } = site.instruction.operation {
            require(site.loops.iter().all(|outer| outer.over == Over::Tracers), || {
                Fault::IncompletePart(part)
            })?;
            emitted.entry(part).or_default().push(point);
        }
    }
    let assembled = sites.iter().filter_map(|site| match site.instruction.operation {
        Operation::Assembled(part) => Some(part),
        _ => None,
    });
    for part in (0..emitted.len()).chain(assembled) {
        let is_whole = emitted.get(&part).is_some_and(|points| points.iter().copied().eq(0..NP));
        require(is_whole, || Fault::IncompletePart(part))?;
    }
    let has_idle_nodes =
        matches!(&code.body, Body::Stage { node, .. } if emitted.is_empty() && !node.is_empty());
    require(!has_idle_nodes, || Fault::NodesWithoutParts)
}
