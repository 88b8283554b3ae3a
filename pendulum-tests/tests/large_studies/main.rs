//! Studies that take long to compile, since each is built for many models.

mod articulated;
#[path = "../support/mod.rs"]
pub mod support;
mod taylor_ensembles;
mod taylor_recurrences;
mod taylor_steps;
mod twins;

use support::{assert_close, models, uneven_state};
