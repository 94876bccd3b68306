//! gmsh's MSH 2.2 and 4.1, as text and binary.

mod legacy;
mod types;

use std::collections::HashMap;

use super::scanner::{Binary, Scanned, Scanner};
use super::tables::higher_order_notice;
use crate::mesh::cells::{MOST_CELLS, NONE, RawMesh, check_cell_count};
use types::element_shape;

/// The most nodes in a file: enough for the most cells, at second order.
const MOST_NODES: usize = 4 * MOST_CELLS;

pub fn read(bytes: &[u8]) -> Scanned<RawMesh> {
    let mut file = Scanner::new(bytes);
    let mut reader = Reader::default();
    let mut seen: Vec<&[u8]> = Vec::new();
    while !file.peek().is_empty() {
        let word = file.word();
        let name = word.strip_prefix(b"$").filter(|name| name.len() <= 64);
        let name = name.ok_or_else(|| file.unexpected(word, "a section such as $Nodes"))?;
        let read = match (name, reader.is_legacy) {
            (b"NOD" | b"ELM", _) => return Err(unsupported_version(&file, "1")),
            (b"MeshFormat", _) => Reader::format,
            (b"Nodes", true) => |reader: &mut Reader, file: &mut Scanner| reader.legacy_nodes(file, false),
            (b"ParametricNodes", true) => {
                |reader: &mut Reader, file: &mut Scanner| reader.legacy_nodes(file, true)
            }
            (b"Nodes", false) => Reader::nodes,
            (b"Elements", true) => Reader::legacy_elements,
            (b"Elements", false) => Reader::elements,
            (b"PartitionedEntities", false) => Reader::partitioned_entities,
            (b"Periodic", _) => Reader::periodic,
            _ => {
                file.skip_section(name)?;
                continue;
            }
        };
        if seen.is_empty() && name != b"MeshFormat" {
            return Err(file.unexpected(word, "$MeshFormat"));
        }
        let name_once = if name == b"ParametricNodes" { b"Nodes" } else { name };
        if seen.contains(&name_once) {
            return Err(file.fault(format!("a second {} section", word.escape_ascii())));
        }
        if name == b"Periodic" && !seen.contains(&&b"Nodes"[..]) {
            return Err(file.fault("$Periodic must come after $Nodes"));
        }
        seen.push(name_once);
        read(&mut reader, &mut file)?;
        file.binary = None;
        file.expect(&format!("$End{}", name.escape_ascii()))?;
    }
    reader.finish(seen.contains(&&b"Elements"[..]))
}

fn unsupported_version(file: &Scanner, version: &str) -> String {
    file.fault(format!("MSH version {version} is not supported; save the mesh as version 2.2 or 4.1"))
}

#[derive(Default)]
struct Reader {
    /// Whether the version is 2.2.
    is_legacy: bool,
    binary: Option<Binary>,
    /// Each node's tag and index, by tag.
    tags: Vec<(u64, u32)>,
    /// Whether the tags count up by one in the order of the file, as they mostly do.
    are_tags_plain: bool,
    /// In a file that gmsh has partitioned, the surface that each piece of a surface was cut from.
    parents: HashMap<i32, i32>,
    mesh: RawMesh,
    higher_order: usize,
    repeats: usize,
}

impl Reader {
    fn format(&mut self, file: &mut Scanner) -> Scanned<()> {
        let version: f64 = file.parse("the MSH version")?;
        if version != 2.2 && version != 4.1 {
            return Err(unsupported_version(file, &format!("{version:?}")));
        }
        self.is_legacy = version == 2.2;
        let is_binary = file.int("the file type")? != 0;
        let data_size = file.int("the data size")?;
        if !is_binary {
            return Ok(());
        }
        if data_size != 8 && (data_size != 4 || self.is_legacy) {
            return Err(file.fault(format!("a data size of {data_size} is not supported")));
        }
        let little_endian =
            Binary { is_big_endian: false, has_long_sizes: data_size == 8 && !self.is_legacy };
        self.binary = Some(little_endian);
        self.start_data(file);
        match file.int("the number 1")? {
            1 => {}
            0x0100_0000 => self.binary = Some(Binary { is_big_endian: true, ..little_endian }),
            _ => return Err(file.fault("the binary number 1 is missing; was the file saved as text?")),
        }
        Ok(())
    }

    /// In a binary file, moves to the data that begins on the next line.
    fn start_data(&self, file: &mut Scanner) {
        if self.binary.is_some() {
            file.skip_line();
            file.binary = self.binary;
        }
    }

    fn add_tag(&mut self, file: &mut Scanner) -> Scanned<()> {
        if self.tags.len() == MOST_NODES {
            return Err(file.fault(format!("more nodes than the limit, {MOST_NODES}")));
        }
        self.tags.push((file.size("a node tag")?, self.tags.len() as u32));
        Ok(())
    }

    fn add_position(&mut self, file: &mut Scanner) -> Scanned<()> {
        self.mesh.vertices.push([file.real("x")?, file.real("y")?, file.real("z")?]);
        Ok(())
    }

    fn sort_tags(&mut self) -> Scanned<()> {
        self.are_tags_plain = self.tags.windows(2).all(|pair| pair[1].0.checked_sub(pair[0].0) == Some(1));
        self.tags.sort_unstable();
        match self.tags.windows(2).find(|pair| pair[0].0 == pair[1].0) {
            Some(pair) => Err(format!("node {} is listed twice", pair[0].0)),
            None => Ok(()),
        }
    }

    fn vertex(&self, tag: u64) -> Option<u32> {
        let without_gaps = tag.wrapping_sub(self.tags.first()?.0) as usize;
        match self.tags.get(without_gaps) {
            Some(_) if self.are_tags_plain => Some(without_gaps as u32),
            Some(&(found, vertex)) if found == tag => Some(vertex),
            _ => self.tags.binary_search_by_key(&tag, |entry| entry.0).ok().map(|index| self.tags[index].1),
        }
    }

    fn nodes(&mut self, file: &mut Scanner) -> Scanned<()> {
        self.blocks(file, "nodes", |reader, file, [dimension, _, is_parametric], count| {
            (0..count).try_for_each(|_| reader.add_tag(file))?;
            let parameters = if is_parametric != 0 { dimension as usize } else { 0 };
            (0..count).try_for_each(|_| {
                file.record(|file| reader.add_position(file).and_then(|()| skip_reals(file, parameters)))
            })
        })?;
        self.sort_tags()
    }

    /// Reads a section of version 4.1. A block begins with three integers and its count of `items`.
    fn blocks(
        &mut self,
        file: &mut Scanner,
        items: &str,
        read_block: impl Fn(&mut Self, &mut Scanner, [i32; 3], usize) -> Scanned<()>,
    ) -> Scanned<()> {
        self.start_data(file);
        let (blocks, promised) = (file.count("blocks")?, file.count(items)?);
        let _ = (file.size("the smallest tag")?, file.size("the largest tag")?);
        let mut found = 0;
        for _ in 0..blocks {
            let header = [file.int("a dimension")?, file.int("an entity tag")?, file.int("a block's type")?];
            let count = file.count(items)?;
            read_block(self, file, header, count)?;
            found += count;
        }
        if found != promised {
            return Err(file.fault(format!("the section promises {promised} {items} and has {found}")));
        }
        Ok(())
    }

    fn elements(&mut self, file: &mut Scanner) -> Scanned<()> {
        self.blocks(file, "elements", |reader, file, [_, entity, kind], count| {
            let class = *reader.parents.get(&entity).unwrap_or(&entity);
            (0..count).try_for_each(|_| {
                file.record(|file| {
                    let label = file.size("an element tag")?;
                    reader.element(file, label, kind, class)
                })
            })
        })
    }

    /// Reads an element's nodes, and keeps it if it is a triangle or a quadrilateral.
    fn element(&mut self, file: &mut Scanner, label: u64, kind: i32, class: i32) -> Scanned<()> {
        let (corners, nodes) =
            element_shape(kind).map_err(|cause| file.fault(format!("element {label} {cause}")))?;
        let mut cell = [NONE; 4];
        for vertex in &mut cell[..corners] {
            let tag = file.size("a node tag")?;
            let missing =
                || file.fault(format!("element {label} refers to node {tag}, which is not in $Nodes"));
            *vertex = self.vertex(tag).ok_or_else(missing)?;
        }
        (corners..nodes).try_for_each(|_| file.size("a node tag").map(drop))?;
        if corners == 0 {
            return Ok(());
        }
        // Version 2.2 writes an element once for each physical group that it is in.
        if self.is_legacy && self.mesh.cells.last().is_some_and(|last| has_same_corners(*last, cell)) {
            self.repeats += 1;
            return Ok(());
        }
        self.higher_order += usize::from(nodes > corners);
        self.mesh.cells.push(cell);
        self.mesh.labels.push(label);
        self.mesh.classes.push(class);
        check_cell_count(self.mesh.cells.len())
    }

    fn partitioned_entities(&mut self, file: &mut Scanner) -> Scanned<()> {
        self.start_data(file);
        let skip_list = |file: &mut Scanner, width: usize| {
            (0..width * file.count("tags")?).try_for_each(|_| file.int("a tag").map(drop))
        };
        file.size("the number of partitions")?;
        skip_list(file, 2)?;
        let counts =
            [file.count("points")?, file.count("curves")?, file.count("surfaces")?, file.count("volumes")?];
        for dimension in (0..4).flat_map(|dimension| std::iter::repeat_n(dimension, counts[dimension])) {
            let (tag, _, parent) = (file.int("a tag")?, file.int("a dimension")?, file.int("a tag")?);
            if dimension == 2 {
                self.parents.insert(tag, parent);
            }
            // Its partitions, its place or bounding box, its physical groups and its boundary.
            skip_list(file, 1)?;
            skip_reals(file, if dimension == 0 { 3 } else { 6 })?;
            (0..if dimension == 0 { 1 } else { 2 }).try_for_each(|_| skip_list(file, 1))?;
        }
        Ok(())
    }

    fn periodic(&mut self, file: &mut Scanner) -> Scanned<()> {
        // Version 2.2 writes this section as text in a binary file too.
        if !self.is_legacy {
            self.start_data(file);
        }
        for _ in 0..file.count("periodic links")? {
            let _ = (file.int("a dimension")?, file.int("an entity tag")?, file.int("an entity tag")?);
            if !self.is_legacy {
                let values = file.count("affine values")?;
                skip_reals(file, values)?;
            } else if file.peek() == b"Affine" {
                file.skip_line();
            }
            for _ in 0..file.count("periodic nodes")? {
                let pair = [file.size("a node tag")?, file.size("a node tag")?];
                // gmsh also lists the nodes of entities that it did not save.
                if let [Some(image), Some(master)] = pair.map(|tag| self.vertex(tag)) {
                    self.mesh.periodic.push([image, master]);
                }
            }
        }
        Ok(())
    }

    fn finish(mut self, has_elements: bool) -> Scanned<RawMesh> {
        if !has_elements {
            return Err("the file is truncated: it has no $Elements section".into());
        }
        if self.mesh.cells.is_empty() {
            return Err("it has no triangles or quadrilaterals; once there is a physical group, gmsh saves \
                        only the surfaces that are in one"
                .into());
        }
        self.mesh.notices.extend(higher_order_notice(self.higher_order));
        if self.repeats > 0 {
            let notice = format!("{} elements repeat the one before them, and are not counted", self.repeats);
            self.mesh.notices.push(notice);
        }
        Ok(self.mesh)
    }
}

fn skip_reals(file: &mut Scanner, count: usize) -> Scanned<()> {
    (0..count).try_for_each(|_| file.real("a number").map(drop))
}

fn has_same_corners(mut a: [u32; 4], mut b: [u32; 4]) -> bool {
    a.sort_unstable();
    b.sort_unstable();
    a == b
}
