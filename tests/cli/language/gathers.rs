//! Gathers from a rank's elements and their rings, and kernels on lists.

use std::collections::HashSet;

use isobar::backend::Passage;
use isobar::kernel::{
    Column, ColumnKernel, Elements, Field, Gather, Int, Integers, Level, Point, Primitives, Real, Space,
    Surface, Var,
};
use isobar::mesh::Element;
use isobar::parallel::Communicator;

use super::{Layout, on_every_layout};

const LEVELS: usize = 11;
/// No mesh here has more.
const MOST_ELEMENTS: usize = 256;

/// Sums a field, upside down, over a point of each of the first `count` elements.
struct Walk {
    elements: Elements,
    count: Integers,
    field: Field,
    sum: Field,
}

impl ColumnKernel for Walk {
    #[inline(always)]
    fn column<C: Column>(&self, column: C) {
        for column in column.tracers() {
            for k in column.layers() {
                let opposite = Int::from(LEVELS as i32 - 1) - k.index();
                let (mut sum, mut which) = (Var::new(C::R::zero()), Var::new(Int::from(0)));
                for () in C::R::repeat(MOST_ELEMENTS) {
                    let is_left = which.get().lt(k.integer(self.count));
                    if is_left.is_nowhere() {
                        break;
                    }
                    let row = self.elements.node(k, which.get(), k.index());
                    sum.increase(is_left.select(k.gather(self.field, row, opposite), 0.0));
                    which.increase(1);
                }
                k.store(self.sum, sum.get());
            }
        }
    }
}

fn value(tracer: usize, level: usize, node_id: u64) -> f64 {
    (node_id * 100 + level as u64 * 3 + tracer as u64) as f64
}

/// Every other column sums over the rank's elements and three rings, and the rest over its own alone.
fn walk(mesh: &str) {
    let whole = Layout::new(mesh, &Communicator::solo()).mesh;
    on_every_layout(mesh, |layout| {
        let is_own = |element: &&Element| layout.mesh.elements.iter().any(|own| own.id == element.id);
        let own = Vec::from_iter(whole.elements.iter().filter(is_own));
        let reached = (0..3).fold(own.clone(), |inner, _| {
            let nodes = HashSet::<u32>::from_iter(inner.iter().flat_map(|element| element.nodes));
            whole
                .elements
                .iter()
                .filter(|other| other.nodes.iter().any(|node| nodes.contains(node)))
                .collect()
        });
        let summed = |node_id: u64| [&own, &reached][node_id as usize % 2];
        let (mut device, (launches, count, field, sum)) = layout.device(LEVELS, 2, |program| {
            let (elements, count) = (program.elements(3), program.integers("count", Space::Nodes));
            let (field, sum) = (program.tracer_field("field"), program.tracer_field("sum"));
            let launches = [
                program.exchange("rings", &[field], Passage::ToRings(3)),
                program.column("walk", Walk { elements, count, field, sum }),
            ];
            (launches, count, field, sum)
        });
        device.write_integers(
            count,
            &Vec::from_iter(layout.mesh.nodes.iter().map(|node| summed(node.id).len() as u32)),
        );
        for tracer in 0..2 {
            device.write_field(field.tracer(tracer), &layout.tabulate(LEVELS, |k, id| value(tracer, k, id)));
        }
        device.run_all(&launches);
        for tracer in 0..2 {
            let expected = layout.tabulate(LEVELS, |k, id| {
                let node = |element: &Element| whole.nodes[element.nodes[k] as usize].id;
                summed(id).iter().map(|element| value(tracer, LEVELS - 1 - k, node(element))).sum()
            });
            let mut got = vec![0.0; expected.len()];
            device.read_field(sum.tracer(tracer), &mut got);
            assert!(got == expected, "{:?}", layout.execution);
        }
    });
}

#[test]
fn three_rings_of_a_cubed_sphere() {
    walk("ne=5");
}

#[test]
fn three_rings_of_a_mesh_of_triangles() {
    walk("topology=icosahedral ne=2");
}

/// Picks, for each entry of a list, a row of another, at the level of that number.
struct Pick {
    rows: Integers,
    source: Field,
    picked: Surface,
}

impl ColumnKernel for Pick {
    #[inline(always)]
    fn column<C: Column>(&self, column: C) {
        for k in column.once() {
            let row = k.integer(self.rows);
            k.store_surface(self.picked, k.gather(self.source, row.min(12), row));
        }
    }
}

#[test]
fn a_computed_index_is_held_within_its_array() {
    const ROWS: [i32; 9] = [0, 2, 3, 4, 12, -1, i32::MIN, i32::MAX, 1];
    on_every_layout("ne=1", |layout| {
        let (mut device, (launch, Pick { rows, source, picked })) = layout.device(LEVELS, 0, |program| {
            let list = Space::List(ROWS.len());
            let (rows, picked) = (program.integers("rows", list), program.surface_of("picked", list));
            let source = program.field_of("source", Space::List(13), 4);
            (
                program.column_over("pick", list, 1, Pick { rows, source, picked }),
                Pick { rows, source, picked },
            )
        });
        device.write_integers(rows, &ROWS.map(i32::cast_unsigned));
        device.write_field(source, &Vec::from_iter((0..4 * 13).map(f64::from)));
        device.run(launch);
        let mut got = [0.0; ROWS.len()];
        device.read_surface(picked, &mut got);
        assert_eq!(got, ROWS.map(|row| f64::from(13 * row.clamp(0, 3) + row.clamp(0, 12))));
    });
}
