//! The compiler's description of a model, as the runtime holds it.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use pendulum_codegen::__private::{self as compiler, Module};
use pendulum_runtime::__private::{
    Barrier, Bound, Contact, CoordinateKind, Description, Link, PoseLayout, Switch,
};

/// Errors and results name a model's parts by `&'static str`, so its description is kept for good:
/// once, however often the model is loaded.
pub fn describe(module: &Module) -> &'static Description {
    static KEPT: Mutex<BTreeMap<String, &Description>> = Mutex::new(BTreeMap::new());
    fn text(text: &str) -> &'static str {
        String::from(text).leak()
    }
    fn list<T, Kept>(items: &[T], keep: impl Fn(&T) -> Kept) -> &'static [Kept] {
        items.iter().map(keep).collect::<Vec<_>>().leak()
    }
    let (model, equations) = (&module.description, compiler::equations(module));
    let link = |link: &compiler::Link| {
        let has = |part| link.parts.contains(&part);
        Link {
            name: text(&link.name),
            parent: link.parent,
            driven: has("driven"),
            rigid: has("rigid"),
            sprung: has("sprung"),
            extending: has("extending"),
            sliding: has("sliding"),
            elastic: has("elastic"),
            restrained: has("restrained"),
            weighted: has("weighted"),
        }
    };
    let compiler::PoseLayout {
        pivot,
        support,
        hinges,
        tips,
        centres,
        masses,
        slides,
        limits,
        arrows,
    } = model.pose;
    let description = || Description {
        name: text(&model.name),
        coordinate_names: list(&model.coordinates, |coordinate| text(&coordinate.name)),
        coordinate_kinds: list(&model.coordinates, |coordinate| match coordinate.kind {
            compiler::CoordinateKind::Position => CoordinateKind::Position,
            compiler::CoordinateKind::Angle => CoordinateKind::Angle,
            compiler::CoordinateKind::Bend => CoordinateKind::Bend,
            compiler::CoordinateKind::Extension => CoordinateKind::Extension,
        }),
        parameters: list(&model.parameters, |parameter| text(&parameter.name)),
        links: list(&model.links, link),
        sprung_cart: model.sprung_cart,
        zero_up: model.zero_up,
        time_dependent: model.time_dependent,
        kinked: model.kinked,
        conservative: model.conservative,
        bounds: list(&model.bounds, |&compiler::Bound { ref owner, ref name, strict }| Bound {
            owner: owner.as_deref().map(text),
            name: text(name),
            strict,
        }),
        barriers: list(&model.barriers, |(owner, kind)| match kind {
            compiler::Barrier::Spring => (text(owner), Barrier::Spring),
            compiler::Barrier::Restraint => (text(owner), Barrier::Restraint),
            compiler::Barrier::Reach => (text(owner), Barrier::Reach),
        }),
        pose: PoseLayout { pivot, support, hinges, tips, centres, masses, slides, limits, arrows },
        switches: list(&model.switches, |switch| match switch {
            compiler::Switch::Timed => Switch::Timed,
            compiler::Switch::Moving => Switch::Moving,
            compiler::Switch::Touch => Switch::Touch,
        }),
        contacts: list(
            &model.contacts,
            |&compiler::Contact { coordinate, has_friction, has_limits }| Contact {
                coordinate,
                has_friction,
                has_limits,
            },
        ),
        bases: model.bases.clone().leak(),
        abrupt: model.abrupt,
        driven: model.driven,
        shaping: model.shaping.clone().leak(),
        periodic: model.periodic.clone().leak(),
        impedances: model.impedances,
        equations: text(&equations),
    };
    let mut kept = KEPT.lock().unwrap_or_else(PoisonError::into_inner);
    kept.entry(format!("{model:?}{equations}"))
        .or_insert_with(|| Box::leak(Box::new(description())))
}
