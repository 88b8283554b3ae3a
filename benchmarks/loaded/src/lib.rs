//! The accelerations of loaded models as C functions. Only the exported names are `unsafe`.

use pendulum_loaded::{Model, Source};

/// The harness lists the masses, then the lengths, then gravity.
fn configured(text: &str, values: &[f64]) -> Model {
    let source = Source::from_reader("model", text.as_bytes()).expect("it is text");
    let of_links = |letter| (1..=values.len() / 2).map(move |link| format!("{letter}{link}"));
    let names = of_links('m').chain(of_links('l')).chain(["g".into()]);
    let values: Vec<_> = names.zip(values.iter().copied()).collect();
    Model::load(source).and_then(|model| model.replace(&values)).expect("the model is valid")
}

macro_rules! export {
    ($($model:ident, $n:literal: $text:literal;)*) => {$(
        const _: () = {
            #[unsafe(export_name = concat!(stringify!($model), "_configure"))]
            extern "C" fn configure(values: &[f64; 2 * $n + 1]) -> Box<Model> {
                Box::new(configured($text, values))
            }

            #[unsafe(export_name = concat!(stringify!($model), "_plain"))]
            extern "C" fn plain(state: &[f64; 2 * $n], _rates: *const f64, model: &Model, out: &mut [f64; $n]) {
                model.instance.accelerations(0.0, state, out);
            }
        };
    )*};
}

export! {
    chain2, 2: "chain: [l1, l2]";
    dual, 3: "root: l1; children: [l2, l3]";
    chain3, 3: "chain: [l[1..=3]]";
    chain5, 5: "chain: [l[1..=5]]";
    chain10, 10: "chain: [l[1..=10]]";
    chain20, 20: "chain: [l[1..=20]]";
    chain50, 50: "chain: [l[1..=50]]";
    chain100, 100: "chain: [l[1..=100]]";
}
