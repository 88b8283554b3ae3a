//! Tests that span the pipeline, on models given as text.

mod limits;
mod mangled;
mod operations;
mod properties;
mod random;
mod reading;
mod rods;

use crate::expand::Checked;
use crate::model::Model;

fn check(body: &str) -> Checked {
    Checked::new(body.parse().expect("the brackets are balanced"), None)
}

fn model(body: &str) -> Model {
    let Checked { model, mistakes, .. } = check(body);
    assert!(mistakes.is_empty(), "{mistakes:?} in\n{body}");
    model
}
