//! Mathematics that knows nothing of meshes or machines.

pub mod constants;
mod exact_sum;
pub mod gaussian;
pub mod gll;
mod window_sum;

pub use exact_sum::ExactSum;
pub use window_sum::WindowSum;

/// xⁿ by multiplication, since `powi` may round differently from one build to the next.
pub fn power(x: f64, n: u32) -> f64 {
    (0..n).fold(1.0, |product, _| product * x)
}
