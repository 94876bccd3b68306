//! What users do besides running the model.

pub mod bench;
pub mod compare;
pub mod plot;
pub mod tune;
pub mod verify;
