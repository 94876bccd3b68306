//! Identities and accuracy of the horizontal operators, on the sphere.

use super::Metrics;
use super::metrics::Scalings;
use super::vectors::{VectorField, VectorPart};
use crate::backend::{Device, Hardware, Launch, Program, Shape};
use crate::halo::Plan;
use crate::kernel::{Element, Field, Node, Stage};
use crate::mesh::{Assignment, GlobalMesh, LocalMesh};
use crate::parallel::Communicator;
use crate::simulation::load_text;

const MESHES: [&str; 3] = ["ne=3", "ne=3 cubed_sphere_map=0", "ne=2 topology='icosahedral'"];

/// Assembled derivatives of a scalar f and of a wind, at each node.
struct Derivatives {
    gradient: [Vec<f64>; 2],
    curl_of_gradient: Vec<f64>,
    laplacian: Vec<f64>,
    divergence: Vec<f64>,
    vector_laplacian: [Vec<f64>; 2],
}

struct Differentiate {
    metrics: Metrics,
    /// f, u and v.
    inputs: [Field; 3],
    results: [Field; 7],
}

impl Stage for Differentiate {
    #[inline(always)]
    fn element<E: Element>(&self, e: E) {
        let (e, [f, u, v]) = (self.metrics.on(e), self.inputs);
        let (f, wind) = (e.load(f), e.vector(VectorField { u, v }));
        let gradient = e.east_north(e.grad(f)).held(*e);
        e.emit_vector(VectorPart(0, 1), gradient);
        e.emit(2, e.curl((e.jacobian().recip() * gradient).held(*e)));
        e.emit(3, e.laplacian(self.metrics.plain, f));
        e.emit(4, e.div(e.flow(wind)));
        e.emit_vector(VectorPart(5, 6), e.vector_laplacian(wind, 1.0));
    }

    #[inline(always)]
    fn node<N: Node>(&self, node: N) {
        for (part, field) in self.results.into_iter().enumerate() {
            node.store(field, node.assembled(part));
        }
    }
}

/// One level on the unit sphere.
struct Sphere {
    mesh: LocalMesh,
    device: Device,
    launch: Launch,
    inputs: [Field; 3],
    results: [Field; 7],
}

impl Sphere {
    fn new(keys: &str) -> Self {
        let text = format!("&ctl_nl test_case='pressure_pulse' rearth=1 {keys} / &isobar_nl device='cpu' /");
        let (settings, ranks) = (load_text(&text).unwrap().settings, &Communicator::solo());
        let mesh =
            GlobalMesh::load(&settings.mesh, 1.0, ranks).unwrap().build(Assignment::Internal, ranks).unwrap();
        let (hardware, plan) =
            (Hardware::select(&settings.execution, settings.precision, ranks).unwrap(), Plan::new(&mesh, 5));
        let mut program = Program::new(Shape::new(&plan, 1, 0, hardware.lanes()));
        let metrics = Metrics::declare(
            &mut program,
            settings.planet,
            false,
            Scalings { hyperviscosity: 0.0, sponge: 0.0 },
        );
        let (inputs, results) =
            ([(); 3].map(|()| program.field("input")), [(); 7].map(|()| program.field("result")));
        let launch = program.stage("differentiate", Differentiate { metrics, inputs, results });
        let mut device = Device::new(hardware, program, plan, &mesh, &settings.execution, ranks).unwrap();
        metrics.upload(&mut device, &mesh);
        Self { mesh, device, launch, inputs, results }
    }

    fn differentiate(&mut self, f: &[f64], [u, v]: &[Vec<f64>; 2]) -> Derivatives {
        for (field, values) in self.inputs.into_iter().zip([f, u, v]) {
            self.device.write_field(field, values);
        }
        self.device.run(self.launch);
        let [east, north, curl_of_gradient, laplacian, divergence, u, v] = self.results.map(|field| {
            let mut values = vec![0.0; f.len()];
            self.device.read_field(field, &mut values);
            values
        });
        Derivatives {
            gradient: [east, north],
            curl_of_gradient,
            laplacian,
            divergence,
            vector_laplacian: [u, v],
        }
    }

    /// Three fields of order 1 with no smoothness at all.
    fn noise(&self, seed: f64) -> (Vec<f64>, [Vec<f64>; 2]) {
        let [f, u, v] = [0.1, 0.2, 0.3].map(|offset| {
            self.mesh.nodes.iter().map(|node| libm::sin((node.id as f64 + seed + offset).powi(2))).collect()
        });
        (f, [u, v])
    }

    /// The east and north components of a Cartesian vector field.
    fn tangent(&self, vector: impl Fn([f64; 3]) -> [f64; 3]) -> [Vec<f64>; 2] {
        [crate::mesh::Node::east, crate::mesh::Node::north].map(|direction| {
            let component = |node: &crate::mesh::Node| -> f64 {
                vector(node.position).iter().zip(direction(node)).map(|(a, b)| a * b).sum()
            };
            self.mesh.nodes.iter().map(component).collect()
        })
    }

    /// ∫ a b.
    fn inner(&self, a: &[f64], b: &[f64]) -> f64 {
        self.mesh.nodes.iter().zip(a).zip(b).map(|((node, a), b)| node.area * a * b).sum()
    }

    fn vector_inner(&self, a: &[Vec<f64>; 2], b: &[Vec<f64>; 2]) -> f64 {
        self.inner(&a[0], &b[0]) + self.inner(&a[1], &b[1])
    }
}

#[test]
fn a_gradient_has_no_curl() {
    for mut sphere in MESHES.map(Sphere::new) {
        let (f, wind) = sphere.noise(0.0);
        let Derivatives { curl_of_gradient: curl, laplacian, .. } = sphere.differentiate(&f, &wind);
        assert!(sphere.inner(&curl, &curl).sqrt() < 1e-14 * sphere.inner(&laplacian, &laplacian).sqrt());
    }
}

/// ∫ f div v = −∫ v·∇f, which for f = 1 is the divergence theorem.
#[test]
fn divergence_integrates_by_parts() {
    for mut sphere in MESHES.map(Sphere::new) {
        let (f, wind) = sphere.noise(0.0);
        let Derivatives { gradient, divergence, .. } = sphere.differentiate(&f, &wind);
        let (outflow, advection) = (sphere.inner(&f, &divergence), sphere.vector_inner(&wind, &gradient));
        assert!(outflow.abs() > 1e-2 && (outflow + advection).abs() < 1e-12, "{outflow} and {advection}");
        assert!(sphere.inner(&vec![1.0; f.len()], &divergence).abs() < 1e-12);
    }
}

#[test]
fn the_laplacians_are_symmetric_and_damp() {
    for mut sphere in MESHES.map(Sphere::new) {
        let [(f, v), (g, w)] = [0.0, 0.5].map(|seed| sphere.noise(seed));
        let (first, second) = (sphere.differentiate(&f, &v), sphere.differentiate(&g, &w));

        let damping = -sphere.inner(&f, &first.laplacian);
        let asymmetry = sphere.inner(&g, &first.laplacian) - sphere.inner(&f, &second.laplacian);
        assert!(damping > 1.0 && asymmetry.abs() < 1e-14 * damping, "{asymmetry} of {damping}");

        let damping = -sphere.vector_inner(&v, &first.vector_laplacian);
        let asymmetry = sphere.vector_inner(&w, &first.vector_laplacian)
            - sphere.vector_inner(&v, &second.vector_laplacian);
        assert!(damping > 1.0 && asymmetry.abs() < 1e-14 * damping, "{asymmetry} of {damping}");
    }
}

/// Without its curvature term, the vector Laplacian would damp rigid rotation at the rate 2.
#[test]
fn rigid_rotation_is_not_damped() {
    let mut sphere = Sphere::new("ne=8");
    let wind = sphere.tangent(|[x, y, z]| [2.0 * z - 3.0 * y, 3.0 * x - z, y - 2.0 * x]);
    let diffusion = sphere.differentiate(&wind[0], &wind).vector_laplacian;
    let rate = sphere.vector_inner(&wind, &diffusion) / sphere.vector_inner(&wind, &wind);
    assert!(rate.abs() < 1e-6, "{rate}");
}

/// f = xyz is a spherical harmonic of degree 3, so ∇²f = div ∇f = −12 f. Cubic elements give a first
/// derivative to third order, and a second derivative to second order. The divergence differentiates
/// the metric too, and loses an order on quadrilaterals that never tend to parallelograms, as those
/// cut from triangles do not.
#[test]
fn derivatives_converge_at_their_orders() {
    for (map, expected) in [
        ("cubed_sphere_map=0", [3.0, 3.0, 2.0]),
        ("cubed_sphere_map=2", [3.0, 3.0, 2.0]),
        ("topology='icosahedral'", [3.0, 2.0, 2.0]),
    ] {
        let [coarse, fine] = [8, 16].map(|ne| {
            let mut sphere = Sphere::new(&format!("ne={ne} {map}"));
            let f: Vec<f64> = sphere.mesh.nodes.iter().map(|node| node.position.iter().product()).collect();
            let gradient = sphere.tangent(|[x, y, z]| [y * z, x * z, x * y]);
            let laplacian: Vec<_> = f.iter().map(|f| -12.0 * f).collect();
            let got = sphere.differentiate(&f, &gradient);
            let pairs = [
                (&got.gradient[0], &gradient[0]),
                (&got.divergence, &laplacian),
                (&got.laplacian, &laplacian),
            ];
            pairs.map(|(got, exact)| {
                let error: Vec<_> = got.iter().zip(exact).map(|(got, exact)| got - exact).collect();
                sphere.inner(&error, &error).sqrt()
            })
        });
        let orders = [0, 1, 2].map(|i| (coarse[i] / fine[i]).log2());
        assert!(orders.iter().zip(expected).all(|(order, least)| *order > least - 0.1), "{map}: {orders:?}");
    }
}
