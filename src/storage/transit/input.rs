//! Reads variables on the native columns. Each writer reads its strips, and hands them to the ranks that need them.

use std::collections::BTreeMap;
use std::num::NonZero;
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::path::Path;

use rustix::fs::{Advice, fadvise};

use super::checksum::{Checksum, Piece, pieces_of};
use super::strips::{SLAB_VALUES, Stretch, Strips, within};
use super::writers::Writers;
use crate::error::Result;
use crate::mesh::Node;
use crate::netcdf::File;
use crate::parallel::{Communicator, map_on_threads};

/// A reader takes so many values at once, and each of its threads so many.
const VALUES_AT_ONCE: usize = 8 * SLAB_VALUES;
const VALUES_PER_THREAD: usize = 1 << 18;

/// Linux follows advice only as far as it reads ahead, which is by default 128 KiB.
const VALUES_PER_ADVICE: usize = 1 << 14;

/// Sharing and reading are collective.
pub struct Input {
    /// On the readers, the root among them.
    file: Option<File>,
    readers: Writers,
    columns: usize,
    strips: Strips,
    /// On a reader, the columns of its strips that each rank needs.
    wanted: BTreeMap<usize, Vec<Stretch>>,
    world: Communicator,
}

impl Input {
    /// `file` is the root's, and has so many columns. This rank needs those of `nodes`.
    pub fn share(
        file: Option<File>,
        columns: usize,
        nodes: &[Node],
        mut readers: Writers,
        world: &Communicator,
    ) -> Self {
        // Another machine may have another file under the same name.
        let stamp = |path: &Path| path.metadata().ok().map(|facts| (facts.len(), facts.modified().ok()));
        let (path, known): (std::path::PathBuf, _) =
            world.share(0, file.as_ref().map(|file| (file.path().to_owned(), stamp(file.path()))).as_ref());
        let is_the_same = || readers.include_this_rank() && stamp(&path) == known;
        let file = file.or_else(|| is_the_same().then(|| File::open(&path).ok())?);
        readers.require(&path, || file.is_some());

        let held = nodes.iter().enumerate().map(|(place, node)| (node.id as usize, place));
        let strips = Strips::new(columns, SLAB_VALUES, held, &readers.ranks, world);
        let (mut requests, mut askers) = (BTreeMap::<usize, Vec<f64>>::new(), Vec::new());
        for (reader, points) in strips.cut(0..columns) {
            for Stretch { points, .. } in within(strips.own(), &points) {
                requests.entry(reader).or_default().extend([points.start as f64, points.end as f64]);
            }
            askers.extend((reader == world.rank()).then(|| strips.holders(&points)).into_iter().flatten());
        }
        askers.sort_unstable();
        askers.dedup();
        let stretch = |&[start, end]: &[f64; 2]| Stretch { points: start as usize..end as usize, place: 0 };
        let requests = world.exchange(requests, &askers);
        let stretches = requests.iter().map(|request| request.as_chunks().0.iter().map(stretch).collect());
        let wanted = askers.into_iter().zip(stretches).collect();
        Self { file, readers, columns, strips, wanted, world: world.clone() }
    }

    /// The first so many levels of a variable, at this rank's nodes. `values` are laid out `[level][node]`, or else
    /// are `None` on every rank. Returns the checksum of all ranks' values, on the root.
    pub fn read(&self, name: &str, levels: usize, mut values: Option<&mut [f64]>) -> Result<Checksum> {
        let (mut slab, mut pieces, mut outcome) = (Vec::new(), Vec::new(), Ok(()));
        for [rows, points] in self.strips.slabs(levels, VALUES_AT_ONCE) {
            let own = self.strips.cut(points.clone()).find(|(reader, _)| *reader == self.world.rank());
            let own = own.map_or(0..0, |(_, own)| own);
            let length = rows.len() * own.len();
            // A lone rank's nodes are the file's columns.
            let in_place = values.as_deref_mut().filter(|_| self.world.size() == 1);
            let room = match in_place {
                Some(values) => &mut values[rows.start * self.columns + own.start..][..length],
                None => {
                    slab.resize(length.max(slab.len()), 0.0);
                    &mut slab[..length]
                }
            };
            if length > 0 && outcome.is_ok() {
                outcome = self.fetch(name, levels, [&rows, &own], room).map(|more| pieces.extend(more));
            }
            if let Some(values) = values.as_deref_mut().filter(|_| self.world.size() > 1) {
                let nodes = values.len() / levels;
                self.deal(
                    &slab[..length],
                    &own,
                    points,
                    &mut values[rows.start * nodes..rows.end * nodes],
                    nodes,
                );
            }
        }
        self.world.agree(outcome)?;
        let mut checksum = Checksum::default();
        if self.world.is_root() {
            pieces.extend(
                self.readers.ranks[1..].iter().flat_map(|&rank| self.world.receive_value::<Vec<Piece>>(rank)),
            );
            checksum.add(pieces);
        } else if self.readers.include_this_rank() {
            self.world.send_value(0, &pieces);
        }
        Ok(checksum)
    }

    /// Part of a list, on every rank.
    pub fn broadcast(&self, name: &str, entries: Range<usize>) -> Result<Vec<f64>> {
        let values = self.world.kept_on_root(|| {
            let file = self.file.as_ref().expect("the root has the file");
            file.read(file.require(name)?, &[entries.start], &[entries.len()])
        })?;
        Ok(self.world.broadcast(0, values.unwrap_or_default()))
    }

    /// Has the system fetch this rank's strips of a variable, so that the disk works on while others are handed out.
    pub fn announce(&self, name: &str) {
        let Some(file) = self.file.as_ref().filter(|_| self.readers.include_this_rank()) else { return };
        let Some(variable) = file.variable(name).filter(|variable| variable.size() > SLAB_VALUES) else {
            return;
        };
        let Some((Ok(bytes), address)) =
            file.plain(variable).map(|(bytes, address)| (bytes.try_clone(), address))
        else {
            return;
        };
        let own = self.strips.cut(0..self.columns).filter(|(reader, _)| *reader == self.world.rank());
        let (own, rows) =
            (Vec::from_iter(own.map(|(_, points)| points)), (0..variable.size()).step_by(self.columns));
        let fetch = move || {
            for Range { start, end } in
                rows.flat_map(|row| own.iter().map(move |own| row + own.start..row + own.end))
            {
                for first in (start..end).step_by(VALUES_PER_ADVICE) {
                    let length = NonZero::new(8 * VALUES_PER_ADVICE.min(end - first) as u64);
                    let _ = fadvise(&bytes, address + 8 * first as u64, length, Advice::WillNeed);
                }
            }
        };
        // It is only advice, so nothing waits for it, and nothing is lost without it.
        let _ = std::thread::Builder::new().spawn(fetch);
    }

    /// Fills `room` from some rows and points of a variable, which may have no axis for its one level.
    fn fetch(
        &self,
        name: &str,
        levels: usize,
        [rows, points]: [&Range<usize>; 2],
        room: &mut [f64],
    ) -> Result<Vec<Piece>> {
        let file = self.file.as_ref().expect("a reader has the file");
        let variable = file.require(name)?;
        let plain = file.plain(variable);
        if plain.is_none() {
            let skipped = usize::from(variable.dimensions.len() == 1);
            let (start, count) = ([rows.start, points.start], [rows.len(), points.len()]);
            room.copy_from_slice(&file.read(variable, &start[skipped..], &count[skipped..])?);
        }
        let threads = self.readers.threads.min(room.len().div_ceil(VALUES_PER_THREAD));
        let whole_rows = if points.len() == self.columns { room.len() } else { points.len() };
        let parts = room.chunks_mut(whole_rows).zip(rows.clone()).flat_map(|(values, row)| {
            let firsts = (row * self.columns + points.start..).step_by(VALUES_PER_THREAD);
            firsts.zip(values.chunks_mut(VALUES_PER_THREAD))
        });
        let total = levels * self.columns;
        let hashed = map_on_threads(threads, parts.collect(), |(first, values)| {
            if let Some((bytes, address)) = plain {
                bytes.read_exact_at(bytemuck::cast_slice_mut(values), address + 8 * first as u64)?;
            }
            Ok(pieces_of(values, first, total))
        });
        let hashed: std::io::Result<Vec<_>> = hashed.into_iter().collect();
        Ok(hashed
            .map_err(|why| file.error(format!("cannot read `{name}`: {why}")))?
            .into_iter()
            .flatten()
            .collect())
    }

    /// Hands out the rows that this rank has read of its `own` points, and takes in those of all `points`.
    fn deal(&self, slab: &[f64], own: &Range<usize>, points: Range<usize>, rows: &mut [f64], nodes: usize) {
        let mut messages = BTreeMap::<usize, Vec<f64>>::new();
        for row in slab.chunks(own.len().max(1)) {
            for (&rank, wanted) in &self.wanted {
                for Stretch { points, .. } in within(wanted, own) {
                    messages
                        .entry(rank)
                        .or_default()
                        .extend(&row[points.start - own.start..points.end - own.start]);
                }
            }
        }
        let needed =
            self.strips.cut(points).filter(|(_, points)| self.strips.is_held_by(self.world.rank(), points));
        let (readers, strips): (Vec<_>, Vec<_>) = needed.unzip();
        for (message, points) in self.world.exchange(messages, &readers).iter().zip(strips) {
            let mut unread = &message[..];
            for row in rows.chunks_mut(nodes) {
                for Stretch { points, place } in within(self.strips.own(), &points) {
                    let values = unread.split_off(..points.len()).expect("a message is whole");
                    row[place..][..values.len()].copy_from_slice(values);
                }
            }
        }
    }
}
