//! Rust: the struct, its `Model` implementation, and the equations in a module of their own.
//!
//! The equations are written as text and parsed once, which is far quicker in an unoptimised
//! macro than building them token by token.

mod attributes;
mod body;
mod kernels;

use proc_macro2::{Ident, Literal, Span, TokenStream};
use quote::{quote, quote_spanned};

use super::page;
use crate::description::{Description, Parameter};
use crate::diagnostic::Diagnostic;
use crate::model::is_rust_keyword;
use crate::module::Module;
use crate::syntax::{Header, Host, HostField};
use attributes::Attributes;

/// Whose struct holds the parameters.
#[derive(Clone, Copy)]
pub enum Owner<'a> {
    /// One that is defined here.
    Generated(Option<&'a Header>),
    /// The one that the derive stands on.
    User(&'a Host),
}

/// Where the code is to stand.
pub struct Target<'a> {
    pub owner: Owner<'a>,
    /// The path to the runtime crate.
    pub runtime: TokenStream,
    /// rustc lints a file, but not a macro's output, where an `allow` would only clash with the
    /// user's `forbid`.
    pub is_file: bool,
}

/// The struct and its `Model` implementation.
pub fn items(module: &Module, target: &Target) -> TokenStream {
    let count = Literal::usize_unsuffixed(module.description.coordinates.len());
    assemble(&module.description, Some(module), &quote!(#count), target)
}

/// The items of a model with mistakes, so that the code around it raises no further errors.
/// One mistake stands for the number of coordinates: rustc is then silent on all that needs it.
pub fn stand_in(model: &Description, mistake: &Diagnostic, target: &Target) -> TokenStream {
    let error = mistake.to_compile_error();
    assemble(model, None, &quote!({ #error }), target)
}

fn assemble(
    model: &Description,
    module: Option<&Module>,
    count: &TokenStream,
    &Target { owner, ref runtime, is_file }: &Target,
) -> TokenStream {
    let float = identifier(float(model.single_precision));
    let in_file = |lints| is_file.then(|| quote!(#[allow(#lints)]));
    let equations = module.map(page::equations);
    let docs = documentation(model, equations.as_deref().filter(|_| !is_file));
    let length = Literal::usize_unsuffixed(model.parameters.len());

    let (items, kernels_type) = if let Some((module, equations)) = module.zip(equations) {
        let items = parse(&kernels::items(module, &equations));
        let allowed = in_file(quote! {
            non_snake_case, refining_impl_trait, unused_assignments, unused_doc_comments,
            unused_imports, unused_variables
        });
        // In a module of their own, the equations cannot see the user's items. They import no
        // value but `None` and `Some`, since a parameter's variable could not have its name.
        let items = quote! {
            #[allow(clippy::all, clippy::pedantic, clippy::nursery)]
            #allowed
            mod __equations {
                use ::core::prelude::v1::{Copy, None, Option, Some};
                use #runtime::__private::{self as runtime, Equations, Scalar};
                #items
            }
        };
        (items, quote!(__equations::Kernels))
    } else {
        let links = Literal::usize_unsuffixed(model.links.len());
        (TokenStream::new(), quote!(#runtime::__private::Unfinished<#float, #length, #links>))
    };

    let (name, generics, fields) = owner.parts(model);
    let (own_items, conditions, docs) = match owner {
        Owner::Generated(header) => {
            let attributes = Attributes::read(header.map_or(&[], |header| &header.attributes));
            let allowed = in_file(quote!(non_snake_case));
            let definition = definition(model, header, &attributes, &name, &quote!(#docs #allowed));
            let (conditions, default) = (attributes.conditions, default(model, owner));
            (quote!(#definition #conditions #default), Some(conditions), None)
        }
        Owner::User(host) if host.wants_default => (default(model, owner), None, Some(docs)),
        Owner::User(_) => (TokenStream::new(), None, Some(docs)),
    };
    let (parameters, arguments, bounds) = generics.split_for_impl();
    let (get, set) = if module.is_some() {
        let place = |field: &Ident| field.span().resolved_at(Span::call_site());
        let fields: Vec<_> =
            fields.iter().map(|field| quote_spanned!(place(field)=> self.#field)).collect();
        (quote!([#(#fields),*]), quote!([#(#fields),*] = new_parameters;))
    } else {
        (quote!([0.0; #length]), quote!(let _ = new_parameters;))
    };
    quote! {
        #own_items
        #conditions
        const _: () = {
            #docs
            #[automatically_derived]
            impl #parameters #runtime::Model<#count> for #name #arguments #bounds {
                type Real = #float;
                type Equations = #kernels_type;
                #[inline(always)]
                fn parameters(&self) -> [#float; #length] { #get }
                fn set_parameters(&mut self, new_parameters: [#float; #length]) { #set }
            }
            #items
        };
    }
}

impl Owner<'_> {
    /// The struct's name and generics, and the field of each parameter.
    fn parts(self, model: &Description) -> (Ident, syn::Generics, Vec<Ident>) {
        let names = model.parameters.iter().map(|parameter| parameter.name.as_str());
        match self {
            Self::Generated(header) => {
                let name =
                    header.map_or_else(|| identifier(&model.name), |header| header.name.clone());
                (name, syn::Generics::default(), names.map(identifier).collect())
            }
            Self::User(host) => {
                let fields = names.filter_map(|name| Some(host.field(name)?.ident.clone()));
                (host.name.clone(), host.generics.clone(), fields.collect())
            }
        }
    }
}

fn definition(
    model: &Description,
    header: Option<&Header>,
    attributes: &Attributes,
    name: &Ident,
    docs: &TokenStream,
) -> TokenStream {
    let visibility = header.map_or(quote!(pub), |header| header.visibility.clone());
    let float = identifier(float(model.single_precision));
    let fields = model.parameters.iter().map(|Parameter { name, default, meaning }| {
        let default = body::literal(*default, model.single_precision);
        let (name, meaning) = (identifier(name), format!(" {meaning} Default: {default}."));
        quote!(#[doc = #meaning] pub #name: #float)
    });
    let (kept, derives) = (&attributes.kept, attributes.missing_derives());
    let break_line = attributes.has_docs.then(|| quote!(#[doc = ""]));
    quote! {
        #kept
        #break_line
        #docs
        #derives
        #[allow(clippy::struct_field_names)]
        #visibility struct #name { #(#fields,)* }
    }
}

/// Gives each parameter its declared default, and any other field that of its type.
fn default(model: &Description, owner: Owner) -> TokenStream {
    let (name, mut generics, fields) = owner.parts(model);
    let declared = model.parameters.iter().zip(&fields).map(|(parameter, field)| {
        let value = parse(&body::literal(parameter.default, model.single_precision));
        quote!(#field: #value)
    });
    let mut values: Vec<_> = declared.collect();
    if let Owner::User(host) = owner {
        for HostField { ident, ty, .. } in host.fields.iter().filter(|f| !fields.contains(&f.ident))
        {
            values.push(quote!(#ident: ::core::default::Default::default()));
            let bound = syn::parse_quote!(#ty: ::core::default::Default);
            generics.make_where_clause().predicates.push(bound);
        }
    }
    let (parameters, arguments, bounds) = generics.split_for_impl();
    quote! {
        #[automatically_derived]
        #[allow(clippy::approx_constant, clippy::derivable_impls, clippy::unreadable_literal)]
        impl #parameters ::core::default::Default for #name #arguments #bounds {
            fn default() -> Self { Self { #(#values),* } }
        }
    }
}

/// Only rustdoc gets a copy of the `equations`, so that they stand once in an expansion.
fn documentation(model: &Description, equations: Option<&str>) -> TokenStream {
    let coordinates = match model.coordinate_names()[..] {
        [first, .., last] if model.links.len() > 10 => format!("{first}` to `{last}"),
        ref all => all.join("`, `"),
    };
    let caveat = page::contacts(model).map(|caveat| format!("\n{caveat} Runs stick and bounce."));
    let text = format!(
        "A planar pendulum with the coordinates `{coordinates}`.\n\n{}\n\n\
        `equations()` gives its derivation as text.",
        page::conventions(model) + &caveat.unwrap_or_default()
    );
    let docs = parse(&doc_comment(text.lines()));
    let page = equations.map(|page| format!("\n```text\n{page}\n```").replace('\n', "\n "));
    let page = page.map(|page| quote!(#[cfg_attr(doc, doc = #page)]));
    quote!(#docs #page)
}

fn doc_comment<'a>(lines: impl Iterator<Item = &'a str>) -> String {
    lines.map(|line| format!("/// {line}").trim_end().to_owned() + "\n").collect()
}

/// The path to the crate with this name.
pub fn crate_path(name: &str) -> TokenStream {
    let name = identifier(name);
    quote!(::#name)
}

fn float(single_precision: bool) -> &'static str {
    if single_precision { "f32" } else { "f64" }
}

fn identifier(name: &str) -> Ident {
    let new = if is_rust_keyword(name) { Ident::new_raw } else { Ident::new };
    new(name, Span::call_site())
}

fn parse(code: &str) -> TokenStream {
    code.parse().expect("generated code has balanced brackets")
}
