//! Tracers in a prescribed flow over a mountain or a pit: DCMIP 2012 test 1-3, and HOMME's smooth flows for convergence.

mod flows;
mod imposition;
mod start;
