//! The largest eigenvalues of the horizontal operators on a mesh, which set its stable steps.
//!
//! No formula in an element's size gives them on every mesh: the gradient's depends on how the
//! neighbours are sheared, and the tensor's on how fast their sizes change. So they are found by
//! power iteration on one level. That takes only sums in the sharers' order and maxima, so the
//! result has the same bits on any partition.

use std::array::from_fn;

use super::assembly::Assembly;
use super::local::LocalMesh;
use super::metric::{PointMetric, Symmetric};
use super::settings::CubeMap;
use crate::numerics::gll::{DERIVATIVE, Matrix, NP, POINTS, WEAK_DERIVATIVE};
use crate::parallel::Communicator;

/// Enough to come within about 5% of an eigenvalue, from below.
const ITERATIONS: usize = 32;
/// The growth is averaged over so many of the last iterations.
const AVERAGED: usize = 8;

type Plane = [f64; POINTS];

/// Lengths are in units of `rearth`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Spectrum {
    /// The largest wavenumber that the gradient and the divergence carry.
    pub wavenumber: f64,
    /// Of the two Laplacians of hyperviscosity, the second with its tensor.
    pub hyperviscosity: f64,
    /// Of the sponge's Laplacian, with its tensor.
    pub sponge: f64,
}

/// The exponents of the viscosity tensors; 0 is no tensor.
#[derive(Clone, Copy, Debug)]
pub struct Scalings {
    pub hyperviscosity: f64,
    pub sponge: f64,
}

impl Spectrum {
    /// Whether [`of_cubed_sphere`](Self::of_cubed_sphere) is good to 5%.
    pub fn has_fit(ne: usize, map: CubeMap) -> bool {
        ne >= if map == CubeMap::Equiangular { 16 } else { 2 }
    }

    /// A fit to [`LocalMesh::spectrum`] that needs no iteration, from g, the largest 2-norm of D⁻¹.
    ///
    /// All three modes sit at the cube's corners, where D's singular values are 1/g and √3/g. The
    /// wavenumber nears that of a lattice of such elements as more of them fit into a corner.
    pub fn of_cubed_sphere(ne: usize, g: f64, scalings: Scalings) -> Self {
        let laplacian = (27.0 - 2.0 / ne as f64) * g * g;
        let tensor = |scaling: f64| (1.0 + libm::pow(3.0, scaling / 2.0)) / (2.0 * libm::pow(g, scaling));
        Self {
            wavenumber: (3.87 - 1.55 / (1.0 + ne as f64 / 12.0)) * g,
            hyperviscosity: laplacian * laplacian * tensor(scalings.hyperviscosity),
            sponge: laplacian * tensor(scalings.sponge),
        }
    }
}

impl LocalMesh {
    /// Collective.
    pub fn spectrum(&self, scalings: Scalings, world: &Communicator) -> Spectrum {
        let operators = Operators { mesh: self, world, assembly: Assembly::new(self, world) };
        let tensor = |scaling: f64| (scaling > 0.0).then(|| self.viscosity_tensor(scaling));
        let laplacian =
            |tensor: Option<&[_]>| operators.largest_eigenvalue(|f| operators.laplacian(f, tensor));
        let plain = laplacian(None);
        Spectrum {
            wavenumber: operators.largest_eigenvalue(|f| operators.wave(f)).sqrt(),
            hyperviscosity: tensor(scalings.hyperviscosity).map_or(plain * plain, |tensor| {
                operators
                    .largest_eigenvalue(|f| operators.laplacian(&operators.laplacian(f, None), Some(&tensor)))
            }),
            sponge: tensor(scalings.sponge).map_or(plain, |tensor| laplacian(Some(&tensor))),
        }
    }
}

/// Assembled operators on a scalar at the nodes.
struct Operators<'a> {
    mesh: &'a LocalMesh,
    world: &'a Communicator,
    assembly: Assembly<'a>,
}

impl Operators<'_> {
    /// J∇f in an element, east and north.
    fn gradient(&self, element: usize, f: &[f64]) -> [[f64; 2]; POINTS] {
        let element = &self.mesh.elements[element];
        let f = element.nodes.map(|node| f[node as usize]);
        let (xi, zeta) = (along_xi(&DERIVATIVE, &f), along_zeta(&DERIVATIVE, &f));
        from_fn(|p| {
            let [[a, b], [c, d]] = element.metric[p].d;
            [d * xi[p] - c * zeta[p], a * zeta[p] - b * xi[p]]
        })
    }

    /// The weak divergence of a vector that is given at each point of each element.
    fn divergence(&self, vector: impl Fn(usize) -> [[f64; 2]; POINTS]) -> Vec<f64> {
        let divergence = self.assembly.assemble(|element| {
            let (metric, vector) = (&self.mesh.elements[element].metric, vector(element));
            let across = |p: usize| {
                let (PointMetric { d: [[a, b], [c, d]], .. }, [u, v]) = (metric[p], vector[p]);
                [d * u - b * v, a * v - c * u]
            };
            let xi = along_xi(&WEAK_DERIVATIVE, &from_fn(|p| across(p)[0]));
            let zeta = along_zeta(&WEAK_DERIVATIVE, &from_fn(|p| across(p)[1]));
            from_fn(|p| [xi[p] + zeta[p]])
        });
        divergence.into_flattened()
    }

    /// div(V∇f).
    fn laplacian(&self, f: &[f64], tensor: Option<&[[Symmetric; POINTS]]>) -> Vec<f64> {
        self.divergence(|element| {
            let (metric, gradient) = (&self.mesh.elements[element].metric, self.gradient(element, f));
            from_fn(|p| {
                let [ee, en, nn] = tensor.map_or([1.0, 0.0, 1.0], |tensor| tensor[element][p]);
                let ([u, v], per_jacobian) = (gradient[p], metric[p].jacobian.recip());
                [(ee * u + en * v) * per_jacobian, (en * u + nn * v) * per_jacobian]
            })
        })
    }

    /// div ∇f as a gravity wave has it: the gradient is assembled, and does not cross walls.
    fn wave(&self, f: &[f64]) -> Vec<f64> {
        let mut gradient = self.assembly.assemble(|element| self.gradient(element, f));
        for (gradient, node) in gradient.iter_mut().zip(&self.mesh.nodes) {
            *gradient = node.along_wall(*gradient);
        }
        self.divergence(|element| self.mesh.elements[element].nodes.map(|node| gradient[node as usize]))
    }

    /// In magnitude.
    fn largest_eigenvalue(&self, operator: impl Fn(&[f64]) -> Vec<f64>) -> f64 {
        let mut f: Vec<f64> = self.mesh.nodes.iter().map(|node| noise(node.id)).collect();
        let largest =
            |values: &[f64]| values.iter().fold(0.0, |largest: f64, value| largest.max(value.abs()));
        let log_growth: [f64; ITERATIONS] = from_fn(|_| {
            f = operator(&f);
            let growth = largest(&self.world.all_gather(&[largest(&f)]));
            f.iter_mut().for_each(|value| *value /= growth);
            libm::log(growth)
        });
        libm::exp(log_growth[ITERATIONS - AVERAGED..].iter().sum::<f64>() / AVERAGED as f64)
    }
}

/// A start that holds every mode, within ±½.
fn noise(node: u64) -> f64 {
    let scramble = |bits: u64| (bits ^ (bits >> 31)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    scramble(scramble(scramble(node + 1))) as f64 / u64::MAX as f64 - 0.5
}

fn along_xi(matrix: &Matrix, f: &Plane) -> Plane {
    from_fn(|p| (0..NP).map(|l| matrix[p % NP][l] * f[p - p % NP + l]).sum())
}

fn along_zeta(matrix: &Matrix, f: &Plane) -> Plane {
    from_fn(|p| (0..NP).map(|l| matrix[p / NP][l] * f[p % NP + NP * l]).sum())
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;

    use super::*;
    use crate::mesh::settings::MeshSource;
    use crate::mesh::tests::whole;

    const SCALINGS: Scalings = Scalings { hyperviscosity: 3.0, sponge: 1.0 };

    /// On a periodic line of elements of length 2, the derivative's largest eigenvalue is 2.74 and
    /// the Laplacian's 18.57.
    #[test]
    fn a_lattice_of_squares_has_the_eigenvalues_of_two_lines() {
        let mesh = whole(&MeshSource::Plane { ne_x: 6, ne_y: 6, lx: 3e3, ly: 3e3, sx: 0.0, sy: 0.0 });
        let g = mesh.elements[0].metric[0].d[0][0].recip();
        let spectrum = mesh.spectrum(SCALINGS, &Communicator::solo());
        assert_relative_eq!(spectrum.wavenumber / g, 2.74 * 2f64.sqrt(), max_relative = 0.02);
        assert_relative_eq!(spectrum.sponge / g, 2.0 * 18.57, max_relative = 0.05);
        assert_relative_eq!(spectrum.hyperviscosity / g, 4.0 * 18.57 * 18.57, max_relative = 0.05);
    }

    #[test]
    fn the_cubed_sphere_has_the_spectrum_that_is_fitted_to_it() {
        for map in [CubeMap::ElementLocal, CubeMap::Equiangular] {
            for ne in [1, 2, 5, 16, 24].into_iter().filter(|&ne| Spectrum::has_fit(ne, map)) {
                let (mesh, solo) = (whole(&MeshSource::CubedSphere { ne, map }), Communicator::solo());
                let fit =
                    Spectrum::of_cubed_sphere(ne, mesh.statistics(&solo).inverse_metric_norm.max, SCALINGS);
                let found = mesh.spectrum(SCALINGS, &solo);
                assert_relative_eq!(fit.wavenumber, found.wavenumber, max_relative = 0.05);
                assert_relative_eq!(fit.hyperviscosity, found.hyperviscosity, max_relative = 0.05);
                assert_relative_eq!(fit.sponge, found.sponge, max_relative = 0.05);
            }
        }
    }
}
