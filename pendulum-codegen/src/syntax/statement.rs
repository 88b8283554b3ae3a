//! The statements of a model.

use proc_macro2::{Delimiter, TokenStream, TokenTree};

use super::link::PROPERTIES;
use super::parser::Parser;
use super::token::{Cursor, Token};
use super::{Declaration, Expression, Form, Header, Load, LoadKind, Statement, Word};
use crate::diagnostic::{Place, closest, stem, suggest};

const CART_FIELDS: [&str; 6] = ["mass", "force", "spring", "damper", "friction", "stops"];
const REPEATABLE: [&str; 3] = ["root", "children", "chain"];
const SINGLE: [&str; 9] =
    ["params", "gravity", "zero", "angles", "pivot", "cart", "period", "scalar", "taylor"];

impl Parser<'_> {
    pub fn statements(&mut self, cursor: &mut Cursor) -> Vec<Statement> {
        let (mut statements, mut seen) = (Vec::new(), Vec::new());
        self.list(cursor, ';', |parser, cursor| {
            // A loop's closing brace needs no semicolon.
            while cursor.take_keyword("for") {
                statements.push(parser.repetition(cursor)?);
            }
            if !cursor.is_done() && !cursor.at_punct(';') {
                statements.push(parser.statement(cursor, &mut seen)?);
            }
            Some(())
        });
        statements
    }

    /// Whether a statement that starts with a keyword comes next.
    pub fn at_declaration(cursor: &Cursor) -> bool {
        let keywords = ["const", "let", "for", "pub", "struct"];
        cursor.peek().is_some_and(|token| keywords.iter().any(|keyword| token.is_keyword(keyword)))
    }

    /// `seen` holds the statements so far that may not repeat.
    fn statement(
        &mut self,
        cursor: &mut Cursor,
        seen: &mut Vec<&'static str>,
    ) -> Option<Statement> {
        if cursor.take_keyword("const") {
            return self.binding(cursor).map(|(word, value)| Statement::Const(word, value));
        }
        if cursor.take_keyword("let") {
            return self.binding(cursor).map(|(word, value)| Statement::Let(word, value));
        }
        if cursor.at_punct('#') || Self::at_declaration(cursor) {
            let header = self.header(cursor)?;
            self.once("struct", header.place, seen);
            return Some(Statement::Struct(header));
        }
        let loads = LoadKind::NAMED.map(|load| load.0);
        let keys = [&REPEATABLE[..], &SINGLE, &loads].concat();
        let mut after = cursor.fork();
        if let Some(Word { text, place, .. }) = after.take_word()
            && closest(&text, keys.iter().copied()).is_none()
        {
            if after.at_punct('=') {
                self.diagnostics.report(place, format!("write `let {text} = …` to name a value"));
                return self.binding(cursor).map(|(word, value)| Statement::Let(word, value));
            }
            if PROPERTIES.contains(&text.as_str()) {
                let example = format!("root: l1 {{ {text}: … }}");
                return self.fail(place, format!("`{text}` belongs to a link, as in `{example}`"));
            }
            if after.at_punct(':') && matches!(stem(&text), "g" | "l" | "m") {
                let example = format!("params: {{ {text}: … }}");
                return self.fail(place, format!("set a parameter's default with `{example}`"));
            }
        }
        let (key, place) = self.key(cursor, &keys, "the language", ["statement", "statements"])?;
        if SINGLE.contains(&key) {
            self.once(key, place, seen);
        }
        Some(match key {
            "root" => self.root(cursor)?,
            "children" | "chain" => Statement::Links(self.links(cursor, key == "chain", 0)?),
            "params" => self.parameters(cursor)?,
            "gravity" => Statement::Gravity(self.value(cursor)),
            "period" => Statement::Period(self.value(cursor)),
            "zero" => Statement::ZeroUp(self.choice(cursor, key, ["down", "up"])),
            "angles" => {
                Statement::RelativeAngles(self.choice(cursor, key, ["absolute", "relative"]))
            }
            "scalar" => Statement::SinglePrecision(self.choice(cursor, key, ["f64", "f32"])),
            "taylor" => Statement::Taylor(self.choice(cursor, key, ["false", "true"])),
            "pivot" => Statement::Pivot(self.fields(cursor, &["x", "y"], "the pivot")?),
            "cart" => Statement::Cart(self.fields(cursor, &CART_FIELDS, "the cart")?),
            _ => Statement::Load(self.named_load(cursor, key, place)?),
        })
    }

    fn once(&mut self, key: &'static str, place: Place, seen: &mut Vec<&'static str>) {
        if seen.contains(&key) {
            let fix = if key == "params" { "join the two lists" } else { "remove one" };
            self.diagnostics.report(place, format!("`{key}` is given twice; {fix}"));
        }
        seen.push(key);
    }

    fn named_load(&mut self, cursor: &mut Cursor, key: &str, place: Place) -> Option<Load> {
        let kind = LoadKind::NAMED.iter().find(|load| load.0 == key)?.1;
        self.load(cursor, kind, place)
    }

    fn binding(&mut self, cursor: &mut Cursor) -> Option<(Word, Expression)> {
        if cursor.take_keyword("mut") {
            let message = "remove `mut`; a value that changes between runs belongs in `params`";
            self.diagnostics.report(cursor.previous, message);
        }
        let word = self.word(cursor, "a name")?;
        let (colon, mut after) = (cursor.place(), cursor.fork());
        if after.take_punct(':') && after.take_word().is_some() && after.at_punct('=') {
            let message = format!("a name takes no type; write `{} = …`", word.text);
            self.diagnostics.report(colon.to(after.previous), message);
            *cursor = after;
        }
        self.punct(cursor, '=')?;
        Some((word, self.value(cursor)))
    }

    fn root(&mut self, cursor: &mut Cursor) -> Option<Statement> {
        let link = self.link(cursor, 0)?;
        if let Declaration::Many(_, range) = &link.declaration {
            let message = "a `root` is one link; write a range in `chain` or `children`";
            return self.fail(range.place, message);
        }
        Some(Statement::Root(link))
    }

    fn parameters(&mut self, cursor: &mut Cursor) -> Option<Statement> {
        let mut inner =
            self.group(cursor, Delimiter::Brace, "parameters in braces, as in `{ c: 2 }`")?;
        Some(Statement::Params(self.list(&mut inner, ',', |parser, cursor| {
            let declaration = parser.declaration(cursor, "a parameter's name")?;
            // The parameter is kept in any case, since the user's code names its field.
            let Word { ref text, place, .. } = *declaration.word();
            if cursor.take_punct('=') {
                parser.diagnostics.report(cursor.previous, format!("write `{text}:` with a colon"));
            } else if !cursor.take_punct(':')
                || cursor.take_keyword("f64")
                || cursor.take_keyword("f32")
            {
                let message = format!("give the parameter a default, as in `{text}: 1`");
                parser.diagnostics.report(place, message);
                cursor.skip_item();
                return Some((declaration, Expression { form: Form::Invalid, place }));
            }
            Some((declaration, parser.value(cursor)))
        })))
    }

    /// Whether the second of two words follows.
    fn choice(&mut self, cursor: &mut Cursor, key: &str, options: [&str; 2]) -> bool {
        let place = cursor.place();
        let word = cursor.take_word();
        let text = word.as_ref().map_or("", |word| &word.text);
        if !options.contains(&text) {
            let help = suggest(text, &options, "choices");
            self.diagnostics.report(place, format!("this is no choice for `{key}`; {help}"));
            if word.is_none() {
                cursor.skip_item();
            }
        }
        closest(text, options) == Some(options[1])
    }

    /// What follows `for`.
    fn repetition(&mut self, cursor: &mut Cursor) -> Option<Statement> {
        if !cursor.take_keyword("i") || !cursor.take_keyword("in") {
            return self.expected(cursor, "`for i in 1..=n { … }`, whose counter is always `i`");
        }
        let Err(range) = self.index_or_range(cursor)? else {
            return self.expected(cursor, "`..=` or `..`");
        };
        let mut inner = self.group(cursor, Delimiter::Brace, "loads in braces")?;
        let loads = self.list(&mut inner, ';', |parser, cursor| {
            if cursor.take_keyword("let") {
                let message = "move this `let` out of the loop; it may still use `i` there";
                return parser.fail(cursor.previous, message);
            }
            if cursor.take_keyword("for") {
                let message = "loops do not nest; write one for each value of the outer `i`";
                return parser.fail(cursor.previous, message);
            }
            let keys = LoadKind::NAMED.map(|load| load.0);
            let (key, place) =
                parser.key(cursor, &keys, "the body of a `for`", ["load", "loads"])?;
            parser.named_load(cursor, key, place)
        });
        Some(Statement::For(range, loads))
    }

    fn header(&mut self, cursor: &mut Cursor) -> Option<Header> {
        let stream = |tokens: &[Token]| -> TokenStream {
            tokens.iter().map(|token| token.original.clone()).collect()
        };
        let mut attributes = Vec::new();
        while cursor.at_punct('#') {
            let start = cursor.fork();
            cursor.take();
            self.group(cursor, Delimiter::Bracket, "an attribute in brackets")?;
            attributes.push(stream(cursor.since(&start)));
        }
        let start = cursor.fork();
        if cursor.take_keyword("pub") {
            cursor.take_group(Delimiter::Parenthesis);
        }
        let visibility = stream(cursor.since(&start));
        if !cursor.take_keyword("struct") {
            return self.expected(cursor, "`struct`");
        }
        match cursor.peek() {
            Some(Token { original: TokenTree::Ident(name), place, .. })
                if syn::parse2::<syn::Ident>(TokenTree::from(name.clone()).into()).is_ok() =>
            {
                cursor.take();
                if cursor.take_group(Delimiter::Brace).is_some() {
                    let message = "the macro writes the fields; declare them in `params`, or use `#[derive(Pendulum)]`";
                    self.diagnostics.report(cursor.previous, message);
                    self.lost.everything = true;
                }
                Some(Header { attributes, visibility, name: name.clone(), place: *place })
            }
            _ => self.expected(cursor, "the struct's name"),
        }
    }
}
