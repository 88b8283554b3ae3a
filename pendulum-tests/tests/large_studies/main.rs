//! Studies that take long to compile, since each is built for many models.

mod articulated;
mod extensions;
mod instructions;
#[path = "../support/mod.rs"]
pub mod support;
mod taylor;
mod taylor_ensembles;
mod taylor_recurrences;
mod taylor_steps;
mod twins;

use support::{assert_close, for_each_model, models, uneven_state};
