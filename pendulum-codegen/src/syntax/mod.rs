//! Tokens to a syntax tree. The parser recovers from every mistake, so that all can be reported.

mod expression;
mod host;
mod link;
mod literal;
mod load;
mod parser;
mod statement;
mod token;
mod tree;

use proc_macro2::TokenStream;

pub use host::{Host, HostField, read_host};
pub use load::{FieldKind, LoadKind};
pub use tree::*;

use crate::diagnostic::Diagnostics;

/// The deepest nesting of links, and of expressions.
pub const DEEPEST_NESTING: usize = 128;

pub fn parse(body: TokenStream, diagnostics: &mut Diagnostics) -> Body {
    let mut parser = parser::Parser { diagnostics, lost: Lost::default(), depth: 0 };
    let statements = match token::read(body) {
        Ok(tokens) => parser.statements(&mut token::Cursor::at_top(&tokens)),
        Err(place) => {
            parser.too_deep(place);
            parser.lost.everything = true;
            Vec::new()
        }
    };
    Body { statements, lost: parser.lost }
}

/// One expression, with nothing after it. There is none if there are no tokens.
#[cfg(feature = "files")]
pub fn parse_expression(text: TokenStream, diagnostics: &mut Diagnostics) -> Option<Expression> {
    let mut parser = parser::Parser { diagnostics, lost: Lost::default(), depth: 0 };
    let tokens = token::read(text).map_err(|place| parser.too_deep(place)).ok()?;
    let cursor = &mut token::Cursor::at_top(Some(&tokens).filter(|tokens| !tokens.is_empty())?);
    let expression = parser.whole_expression(cursor)?;
    parser.finish(cursor, "the end of the expression").map(|()| expression)
}
