//! Gathers from a rank's elements and their rings, and kernels on lists.

use isobar::backend::Passage;
use isobar::kernel::{
    Column, ColumnKernel, Elements, Field, Gather, Int, Integers, Level, Point, Primitives, Real, Space,
    Surface, Var,
};
use isobar::parallel::Communicator;

use super::{Layout, on_every_layout};

const LEVELS: usize = 11;
/// No element of these meshes has more neighbours.
const MOST_NEIGHBOURS: usize = 16;

/// Sums a field, upside down, over a point of each neighbour of a neighbour of the column's element.
struct Walk {
    elements: Elements,
    field: Field,
    sum: Field,
}

impl ColumnKernel for Walk {
    #[inline(always)]
    fn column<C: Column>(&self, column: C) {
        for column in column.tracers() {
            for k in column.layers() {
                let (elements, opposite) = (self.elements, Int::from(LEVELS as i32 - 1) - k.index());
                let next = elements.neighbour(k, elements.home(k), 2.into());
                let (mut sum, mut which) = (Var::new(C::R::zero()), Var::new(Int::from(0)));
                for () in C::R::repeat(MOST_NEIGHBOURS) {
                    let is_left = which.get().lt(elements.neighbour_count(k, next));
                    if is_left.is_nowhere() {
                        break;
                    }
                    let row = elements.node(k, elements.neighbour(k, next, which.get()), k.index());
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

fn walk(mesh: &str) {
    let whole = Layout::new(mesh, &Communicator::solo()).mesh;
    let numbered = |id: u64| whole.elements.iter().find(|element| element.id == id).unwrap();
    let neighbours = |id: u64| {
        let touches = |other: &&isobar::mesh::Element| {
            other.id != id && other.nodes.iter().any(|node| numbered(id).nodes.contains(node))
        };
        let mut ids = Vec::from_iter(whole.elements.iter().filter(touches).map(|other| other.id));
        ids.sort_unstable();
        ids
    };
    let reached = Vec::from_iter((0..whole.nodes.len() as u32).map(|node| {
        let holders = whole.elements.iter().filter(|element| element.nodes.contains(&node));
        neighbours(neighbours(holders.map(|element| element.id).min().unwrap())[2])
    }));
    on_every_layout(mesh, |layout| {
        let (mut device, (launches, field, sum)) = layout.device(LEVELS, 2, |program| {
            // A node's home may lie in the first ring.
            let (elements, field, sum) =
                (program.elements(3), program.tracer_field("field"), program.tracer_field("sum"));
            (
                [
                    program.exchange("rings", &[field], Passage::ToRings(3)),
                    program.column("walk", Walk { elements, field, sum }),
                ],
                field,
                sum,
            )
        });
        for tracer in 0..2 {
            device.write_field(field.tracer(tracer), &layout.tabulate(LEVELS, |k, id| value(tracer, k, id)));
        }
        device.run_all(&launches);
        for tracer in 0..2 {
            let expected = layout.tabulate(LEVELS, |k, id| {
                let node = |element: &u64| whole.nodes[numbered(*element).nodes[k] as usize].id;
                reached[id as usize].iter().map(|element| value(tracer, LEVELS - 1 - k, node(element))).sum()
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
