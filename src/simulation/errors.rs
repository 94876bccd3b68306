//! How far a run is from its case's exact solution.

use super::running::Simulation;
use crate::cases::{InitialAir, InitialColumn, InitialState};
use crate::fields::Variable;
use crate::mesh::Node;

/// Against the start, over its norm. Layers count alike, as in HOMME.
#[derive(Clone, Copy, Debug, serde::Serialize)]
pub struct TracerError {
    pub l2: f64,
    pub linf: f64,
}

fn initial_air(case: &dyn InitialState, node: &Node) -> Vec<InitialAir> {
    case.air(node, case.surface_pressure(node, case.surface_geopotential(node)))
}

/// The mass-weighted L2 norm of the wind's departure from a steady case's, over that of the case's.
pub fn wind_error(simulation: &mut Simulation) -> f64 {
    let Simulation { model, mesh, ranks, device, .. } = simulation;
    let (case, nodes, wind) = (&model.case, &mesh.nodes, model.core.fields.state.wind);
    let [u, v] = [wind.u, wind.v].map(|field| {
        let mut values = vec![0.0; field.levels() * nodes.len()];
        device.read_field(field, &mut values);
        values
    });
    let squares = |(index, node)| {
        let exact = initial_air(case.as_ref(), node);
        exact.iter().enumerate().fold([0.0; 2], |[error, norm], (k, air)| {
            let (du, dv) = (u[k * nodes.len() + index] - air.u, v[k * nodes.len() + index] - air.v);
            [error + air.dp * (du * du + dv * dv), norm + air.dp * (air.u * air.u + air.v * air.v)]
        })
    };
    let squares: Vec<[f64; 2]> = nodes.iter().enumerate().map(squares).collect();
    (mesh.integral(ranks, |node| squares[node][0]) / mesh.integral(ranks, |node| squares[node][1])).sqrt()
}

/// Of a case that returns its tracers. Collective.
pub fn tracer_errors(simulation: &mut Simulation) -> Vec<TracerError> {
    let Simulation { model, mesh, ranks, device, settings, .. } = simulation;
    let (case, nodes, levels) = (model.case.as_ref(), &mesh.nodes, settings.levels.count());
    let (mut found, mut exact) = (vec![0.0; levels * nodes.len()], vec![0.0; levels]);
    let error = |tracer| {
        let field = model.derived.compute(device, Variable::Tracer(tracer));
        device.read_field(field, &mut found);
        // For each column: the squares and the greatest sizes of the error and of the start.
        let of_column = |(index, node)| {
            case.tracer(
                tracer,
                &InitialColumn { node, air: &initial_air(case, node), vorticity: &|_| 0.0 },
                &mut exact,
            );
            let pairs =
                exact.iter().enumerate().map(|(k, &exact)| [found[k * nodes.len() + index] - exact, exact]);
            pairs.fold([0.0f64; 4], |[a, b, c, d], [error, exact]| {
                [a + error * error, b + exact * exact, c.max(error.abs()), d.max(exact.abs())]
            })
        };
        let columns = Vec::from_iter(nodes.iter().enumerate().map(of_column));
        let [error, norm] = [0, 1].map(|part| mesh.integral(ranks, |node| columns[node][part]));
        let [worst, greatest] = [2, 3].map(|part| ranks.largest(columns.iter().map(|column| column[part])));
        TracerError { l2: (error / norm).sqrt(), linf: worst / greatest }
    };
    (0..settings.tracers.count.min(4)).map(error).collect()
}
