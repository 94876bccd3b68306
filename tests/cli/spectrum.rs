//! The largest eigenvalues of a mesh, from which the stable steps follow.

use approx::assert_relative_eq;
use isobar::dynamics::{Scalings, Spectrum};
use isobar::mesh::{Assignment, CubeMap, GlobalMesh, LocalMesh, MeshSettings, MeshSource};
use isobar::parallel::Communicator;

const SCALINGS: Scalings = Scalings { hyperviscosity: 3.0, sponge: 1.0 };

fn whole(source: &MeshSource) -> LocalMesh {
    let (settings, solo) =
        (MeshSettings { source: source.clone(), partition_file: None }, Communicator::solo());
    GlobalMesh::load(&settings, 6.376e6, &solo).unwrap().build(Assignment::Configured, &solo).unwrap()
}

/// On a periodic line of elements of length 2, the derivative's largest eigenvalue is 2.74 and
/// the Laplacian's 18.57.
#[test]
fn a_lattice_of_squares_has_the_eigenvalues_of_two_lines() {
    let mesh = whole(&MeshSource::Plane { ne_x: 6, ne_y: 6, lx: 3e3, ly: 3e3, sx: 0.0, sy: 0.0 });
    let g = mesh.elements[0].metric[0].d[0][0].recip();
    let spectrum = Spectrum::of(&mesh, SCALINGS, &Communicator::solo()).unwrap();
    assert_relative_eq!(spectrum.wavenumber / g, 2.74 * 2f64.sqrt(), max_relative = 0.02);
    assert_relative_eq!(spectrum.sponge / g, 2.0 * 18.57, max_relative = 0.05);
    assert_relative_eq!(spectrum.hyperviscosity / g, 4.0 * 18.57 * 18.57, max_relative = 0.05);
}

#[test]
fn the_cubed_sphere_has_the_spectrum_that_is_fitted_to_it() {
    for map in [CubeMap::ElementLocal, CubeMap::Equiangular] {
        for ne in [1, 2, 5, 16, 24].into_iter().filter(|&ne| Spectrum::has_fit(ne, map)) {
            let (mesh, solo) = (whole(&MeshSource::CubedSphere { ne, map }), Communicator::solo());
            let fit = Spectrum::of_cubed_sphere(ne, mesh.statistics(&solo).inverse_metric_norm.max, SCALINGS);
            let found = Spectrum::of(&mesh, SCALINGS, &solo).unwrap();
            assert_relative_eq!(fit.wavenumber, found.wavenumber, max_relative = 0.05);
            assert_relative_eq!(fit.hyperviscosity, found.hyperviscosity, max_relative = 0.05);
            assert_relative_eq!(fit.sponge, found.sponge, max_relative = 0.05);
        }
    }
}
