//! The whole pipeline, from a macro's input to its output.

use proc_macro2::{TokenStream, TokenTree};

use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::emit::rust::{self, Owner, Target};
use crate::mechanics;
use crate::model::{self, Model};
use crate::module::Module;
use crate::optimise::optimise;
use crate::syntax::{self, Body, Header, Host, Statement};

/// A model's body, read and checked.
pub struct Checked {
    pub model: Model,
    pub header: Option<Header>,
    pub mistakes: Vec<Diagnostic>,
}

impl Checked {
    pub fn new(body: TokenStream, host: Option<&Host>) -> Self {
        let mut diagnostics = Diagnostics::default();
        Self::of(syntax::parse(body, &mut diagnostics), host, diagnostics)
    }

    /// `diagnostics` has the mistakes in the syntax.
    pub fn of(body: Body, host: Option<&Host>, mut diagnostics: Diagnostics) -> Self {
        let header = body.statements.iter().find_map(|statement| match statement {
            Statement::Struct(header) => Some(header.clone()),
            _ => None,
        });
        let model = model::lower(body, host, &mut diagnostics);
        Self { model, header, mistakes: diagnostics.into_sorted() }
    }

    /// Derives the equations of a model that has no mistakes.
    pub fn module(&self) -> Module {
        optimise(mechanics::derive(&self.model))
    }

    fn expand(&self, owner: Owner, runtime: TokenStream) -> TokenStream {
        let target = &Target { owner, runtime, is_file: false };
        let Some((last, others)) = self.mistakes.split_last() else {
            return rust::items(&self.module(), target);
        };
        let mut output = errors(others);
        output.extend(rust::stand_in(&self.model.description(), last, target));
        output
    }
}

fn errors(mistakes: &[Diagnostic]) -> TokenStream {
    mistakes.iter().map(Diagnostic::to_compile_error).collect()
}

/// The output of `pendulum!`. `runtime` is the user's name for the runtime crate, which a
/// `$crate` before the body overrides.
pub fn expand_macro(body: TokenStream, runtime: &str) -> TokenStream {
    let mut body = body.into_iter().peekable();
    let path = body.next_if(|token| matches!(token, TokenTree::Ident(name) if name == "$crate"));
    let runtime = path.map_or_else(|| rust::crate_path(runtime), TokenStream::from);
    let checked = Checked::new(body.collect(), None);
    checked.expand(Owner::Generated(checked.header.as_ref()), runtime)
}

/// The output of `#[derive(Pendulum)]`.
pub fn expand_derive(item: TokenStream, runtime: &str) -> TokenStream {
    let mut diagnostics = Diagnostics::default();
    match syntax::read_host(item, &mut diagnostics) {
        Some((host, body)) => {
            let runtime = host.runtime.clone().unwrap_or_else(|| rust::crate_path(runtime));
            Checked::new(body, Some(&host)).expand(Owner::User(&host), runtime)
        }
        None => errors(&diagnostics.into_sorted()),
    }
}
