//! Pins the generated code. `INSTA_UPDATE=always` refreshes it.
#![cfg(feature = "files")]

use pendulum_codegen::{Language, ModelFile};

/// The route of the tensions, with its fallback.
const CHAIN: &str = "chain: [l[1..=3]]";
/// Loops, and a mass matrix from products.
const LONG_CHAIN: &str = "chain: [l[1..=24] { length: 1, mass: m }]; params: { m: 1 }";
const LOADED: &str = "
    /// A column on a cart, under a follower force.
    struct Column;
    params: { p: 1, c: 2, omega: 3 };
    zero: up;
    period: 2 * pi / omega;
    cart: { mass: 2, spring: c, force: sin(omega * t) };
    root: l1 { spring: hard(c, 2), damper: 0.1 };
    follower: { on: l1, force: p, tracking: 1/2 };";

fn emitted(body: &str, language: Language) -> String {
    ModelFile::parse("model", body).unwrap().emit(language)
}

#[test]
fn the_dual_double_pendulum_expands_to_a_readable_page() {
    let body = "root: l1; children: [l2, l3]".parse().unwrap();
    let code = pendulum_codegen::__private::expand_macro(body, "pendulum_runtime");
    let mut file: syn::File = syn::parse2(code).unwrap();
    // As in `cargo expand`, rustdoc's copy of the derivation drops out.
    let syn::Item::Struct(model) = &mut file.items[0] else { panic!("the struct comes first") };
    model.attrs.retain(|attribute| !attribute.path().is_ident("cfg_attr"));
    insta::assert_snapshot!("dual_double", prettyplease::unparse(&file));
}

#[test]
fn each_route_and_language_keeps_its_text() {
    for (name, body, language) in [
        ("tensions", CHAIN, Language::Rust),
        ("tensions_c", CHAIN, Language::C),
        ("tensions_python", CHAIN, Language::Python),
        ("load", LOADED, Language::Rust),
        ("load_latex", LOADED, Language::Latex),
        ("load_text", LOADED, Language::Text),
        ("loops", LONG_CHAIN, Language::Rust),
        ("loops_c", LONG_CHAIN, Language::C),
        ("loops_python", LONG_CHAIN, Language::Python),
        ("steps_text", "chain: [l[1..=11] { length: 1, mass: 1 }]", Language::Text),
        ("taylor", "chain: [l1, l2]; taylor: true", Language::Rust),
    ] {
        insta::assert_snapshot!(name, emitted(body, language));
    }
}
