//! Text to the tokens of a model's body.

use proc_macro2::{TokenStream, TokenTree};

use super::error::Problem;

pub fn body(text: &str) -> Result<TokenStream, Problem> {
    let tokens = tokens(text)?;
    Ok(unwrapped(&tokens)?.unwrap_or(tokens))
}

pub fn tokens(text: &str) -> Result<TokenStream, Problem> {
    text.parse().map_err(|error: proc_macro2::LexError| {
        let start = error.span().byte_range().start;
        let culprit = text[start..].chars().next();
        let bytes = start..start + culprit.map_or(0, char::len_utf8);
        Problem { bytes, message: explain(&text[start..]) }
    })
}

/// The inside of a pasted `pendulum! { … }`, which may have a path, and `use` lines before it.
fn unwrapped(tokens: &TokenStream) -> Result<Option<TokenStream>, Problem> {
    let is = |token: &TokenTree, text: &str| {
        !matches!(token, TokenTree::Group(_)) && token.to_string() == text
    };
    let tokens: Vec<_> = tokens.clone().into_iter().collect();
    let mut statements = tokens.split(|token| is(token, ";")).filter(|tokens| !tokens.is_empty());
    let Some(call) = statements.find(|tokens| !is(&tokens[0], "use")) else { return Ok(None) };
    let path =
        call.iter().take_while(|token| matches!(token, TokenTree::Ident(_)) || is(token, ":"));
    let [name, bang, TokenTree::Group(body), rest @ ..] = &call[path.count().saturating_sub(1)..]
    else {
        return Ok(None);
    };
    if !is(name, "pendulum") || !is(bang, "!") {
        return Ok(None);
    }
    match rest.iter().chain(statements.flatten()).next() {
        None => Ok(Some(body.stream())),
        Some(extra) => Err(Problem {
            bytes: extra.span().byte_range(),
            message: "a file holds one model, so nothing may follow `pendulum! { … }`".to_owned(),
        }),
    }
}

/// Why no token starts at the start of `rest`.
fn explain(rest: &str) -> String {
    let Some(culprit) = rest.chars().next() else { return "the file ends too early".to_owned() };
    let code = format!("U+{:04X}", u32::from(culprit));
    let typographic =
        |name: &str, plain: &str| format!("`{culprit}` is {name} ({code}); write `{plain}`");
    match culprit {
        '(' | '[' | '{' => format!("this `{culprit}` is never closed"),
        ')' | ']' | '}' => format!("this `{culprit}` does not match the bracket before it"),
        '/' if rest.starts_with("/*") => "this comment is never closed with `*/`".to_owned(),
        '"' | '\'' | '`' | '‘' | '’' | '“' | '”' | '„' => {
            "a model has no quotes outside its comments, which start with `//`".to_owned()
        }
        '−' => typographic("a typographic minus", "-"),
        '‐'..='―' | '﹣' | '－' => typographic("a typographic dash, not a minus", "-"),
        '×' | '·' | '⋅' | '∗' => typographic("a typographic multiplication sign", "*"),
        '÷' | '⁄' | '∕' => typographic("a typographic division sign", "/"),
        '²' => typographic("a superscript", "^2"),
        '³' => typographic("a superscript", "^3"),
        '…' => typographic("an ellipsis", "..="),
        '°' => "angles are in radians; for degrees, write `* pi / 180`".to_owned(),
        '！'..='～' => {
            let plain = char::from_u32(u32::from(culprit) - 0xFEE0).unwrap_or(culprit);
            typographic("a full-width character", &plain.to_string())
        }
        '0'..='9' => "this is not a number; write it like `2`, `0.5` or `1e-3`".to_owned(),
        '\u{AD}'
        | '\u{200B}'..='\u{200F}'
        | '\u{202A}'..='\u{202E}'
        | '\u{2060}'..='\u{2069}'
        | '\u{FEFF}' => {
            format!("there is an invisible character here ({code}); delete it")
        }
        _ if culprit.is_control() => {
            format!("there is a control character here ({code}); delete it")
        }
        _ => format!("`{culprit}` ({code}) has no meaning here"),
    }
}
