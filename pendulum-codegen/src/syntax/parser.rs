//! What every part of the parser shares: lists, keys, and recovery from mistakes.

use proc_macro2::Delimiter;

use super::token::{Cursor, Kind, Token};
use super::{DEEPEST_NESTING, Expression, Field, Fields, Form, Lost, Word};
use crate::diagnostic::{Diagnostics, Place, closest, suggest};

/// A method that returns `None` has reported why.
pub struct Parser<'d> {
    pub diagnostics: &'d mut Diagnostics,
    pub lost: Lost,
    /// The nesting of the expression that is being read.
    pub depth: usize,
}

impl Parser<'_> {
    pub fn fail<T>(&mut self, place: Place, message: impl Into<String>) -> Option<T> {
        self.diagnostics.report(place, message);
        None
    }

    pub fn expected<T>(&mut self, cursor: &Cursor, wanted: &str) -> Option<T> {
        let message = match cursor.peek() {
            Some(token) => format!("expected {wanted}, but found {}", token.quoted()),
            None => format!("expected {wanted} after this"),
        };
        self.fail(cursor.place(), message)
    }

    pub fn too_deep(&mut self, place: Place) {
        let message = format!(
            "this is nested more than {DEEPEST_NESTING} levels deep; write links in series as a \
             `chain`, and name the parts of an expression with `let`"
        );
        self.diagnostics.report(place, message);
    }

    pub fn punct(&mut self, cursor: &mut Cursor, punct: char) -> Option<()> {
        if cursor.take_punct(punct) {
            Some(())
        } else {
            self.expected(cursor, &format!("`{punct}`"))
        }
    }

    pub fn word(&mut self, cursor: &mut Cursor, wanted: &str) -> Option<Word> {
        cursor.take_word().or_else(|| self.expected(cursor, wanted))
    }

    pub fn group<'a>(
        &mut self,
        cursor: &mut Cursor<'a>,
        delimiter: Delimiter,
        wanted: &str,
    ) -> Option<Cursor<'a>> {
        cursor.take_group(delimiter).or_else(|| self.expected(cursor, wanted))
    }

    pub fn finish(&mut self, cursor: &Cursor, wanted: &str) -> Option<()> {
        if cursor.is_done() { Some(()) } else { self.expected(cursor, wanted) }
    }

    /// Reads items to the end of `cursor`. An item that fails is skipped, and its words are lost.
    pub fn list<T>(
        &mut self,
        cursor: &mut Cursor,
        separator: char,
        mut item: impl FnMut(&mut Self, &mut Cursor) -> Option<T>,
    ) -> Vec<T> {
        let mut items = Vec::new();
        while !cursor.is_done() && !self.diagnostics.is_full() {
            if self.skip_comments(cursor) {
                continue;
            }
            let mut start = cursor.fork();
            if let Some(found) = item(self, cursor) {
                items.push(found);
                if cursor.is_done() || cursor.take_punct(separator) {
                    continue;
                }
                let (next, end) = (cursor.fork(), cursor.previous);
                if cursor.take_punct(',') || cursor.take_punct(';') {
                    self.diagnostics.report(next.place(), format!("write `{separator}` here"));
                    continue;
                }
                if matches!(cursor.peek(), Some(Token { kind: Kind::Word(_), .. })) {
                    self.diagnostics.report(end, format!("expected `{separator}` after this"));
                    continue;
                }
                self.expected::<()>(cursor, &format!("`{separator}`"));
                start = next;
            }
            while cursor.take().is_some_and(|token| !token.is_punct(separator)) {}
            self.lose(cursor.since(&start));
        }
        self.lost.everything |= !cursor.is_done();
        items
    }

    /// Reports and skips doc comments and attributes, unless they stand on the struct.
    fn skip_comments(&mut self, cursor: &mut Cursor) -> bool {
        let (first, mut after) = (cursor.place(), cursor.fork());
        let mut end = None;
        while after.take_punct('#') {
            after.take_punct('!');
            if after.take_group(Delimiter::Bracket).is_none() {
                return false;
            }
            end = Some(after.previous);
        }
        let on_struct =
            after.peek().is_some_and(|next| next.is_keyword("pub") || next.is_keyword("struct"));
        let Some(end) = end.filter(|_| !on_struct) else { return false };
        let message = "doc comments and attributes belong to `pub struct Name;`; write other comments with `//`";
        self.diagnostics.report(first.to(end), message);
        *cursor = after;
        true
    }

    pub fn lose(&mut self, tokens: &[Token]) {
        for token in tokens {
            match &token.kind {
                Kind::Word(word) => drop(self.lost.words.insert(word.text.clone())),
                Kind::Group(_, inner) => self.lose(inner),
                Kind::Punct(_) | Kind::Literal(_) => {}
            }
        }
    }

    /// Reads `key:`, where `owner` has the given `kind` of keys. A misspelt key is reported and
    /// read as the one that was meant, so that what follows it is still checked.
    pub fn key(
        &mut self,
        cursor: &mut Cursor,
        keys: &[&'static str],
        owner: &str,
        [kind, kinds]: [&str; 2],
    ) -> Option<(&'static str, Place)> {
        let Word { text, place, .. } =
            self.word(cursor, &format!("a {kind}, such as `{}:`", keys[0]))?;
        let key = keys.iter().copied().find(|key| *key == text).or_else(|| {
            let help = suggest(&text, keys, kinds);
            self.diagnostics.report(place, format!("{owner} has no {kind} `{text}`; {help}"));
            closest(&text, keys.iter().copied())
        })?;
        if cursor.take_punct('=') {
            self.diagnostics.report(cursor.previous, format!("write `{key}:` with a colon"));
        } else if key == text || cursor.at_punct(':') {
            self.punct(cursor, ':')?;
        } else {
            return None;
        }
        Some((key, place))
    }

    /// Reads `{ key: value, … }`.
    pub fn fields(
        &mut self,
        cursor: &mut Cursor,
        keys: &[&'static str],
        owner: &str,
    ) -> Option<Fields> {
        let wanted = format!("the fields of {owner} in braces, as in `{{ {}: … }}`", keys[0]);
        let mut inner = self.group(cursor, Delimiter::Brace, &wanted)?;
        let mut fields = Fields::default();
        self.list(&mut inner, ',', |parser, cursor| {
            let key = parser.key(cursor, keys, owner, ["field", "fields"])?;
            parser.field(cursor, key, &mut fields);
            Some(())
        });
        Some(fields)
    }

    pub fn field(
        &mut self,
        cursor: &mut Cursor,
        (key, place): (&'static str, Place),
        fields: &mut Fields,
    ) {
        let value = match key {
            "stops" => self.block(cursor, &["min", "max", "restitution"], "`stops`"),
            "extension" if cursor.fork().take_group(Delimiter::Brace).is_some() => {
                let keys = ["spring", "damper", "force", "friction", "stops"];
                self.block(cursor, &keys, "an `extension`")
            }
            _ => self.value(cursor),
        };
        match fields.field(key) {
            None => fields.0.push(Field { key, place, value }),
            // The earlier one was a guess at a misspelt key.
            Some(earlier) if self.diagnostics.is_settled(earlier.place) => {}
            Some(_) => {
                self.diagnostics.report(place, format!("`{key}` is given twice; remove one"));
            }
        }
    }

    fn block(&mut self, cursor: &mut Cursor, keys: &[&'static str], owner: &str) -> Expression {
        let place = cursor.place();
        let fields = self.fields(cursor, keys, owner);
        if fields.is_none() {
            cursor.skip_item();
        }
        Expression { form: fields.map_or(Form::Invalid, Form::Block), place }
    }

    /// An expression that fills the rest of an item. One with a mistake is skipped, and invalid.
    pub fn value(&mut self, cursor: &mut Cursor) -> Expression {
        let place = cursor.place();
        self.whole_expression(cursor).unwrap_or_else(|| {
            let start = cursor.fork();
            cursor.skip_item();
            // With its separator missing too, the next item went with it.
            if cursor.since(&start).iter().any(|token| token.is_punct(':') || token.is_punct('=')) {
                self.lose(cursor.since(&start));
            }
            Expression { form: Form::Invalid, place }
        })
    }
}
