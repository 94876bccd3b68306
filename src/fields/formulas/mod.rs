//! The user's formulas: their keys, the names that they may use, and the kernel that works them out.

mod book;
mod evaluation;
mod hoisting;
mod inputs;
mod names;
mod settings;

pub use book::{Formula, Formulas, Purpose};
pub use evaluation::{Evaluate, Evaluation, Outcome, Source};
pub use hoisting::Sources;
pub use inputs::Input;
pub use settings::{FormulaSettings, read_formulas};
