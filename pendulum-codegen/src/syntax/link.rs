//! Links, and the names and ranges that declare them.

use proc_macro2::Delimiter;

use super::parser::Parser;
use super::token::Cursor;
use super::{DEEPEST_NESTING, Declaration, Fields, Link, Links, Name};
use crate::diagnostic::stem;

pub const PROPERTIES: [&str; 17] = [
    "length",
    "mass",
    "com",
    "inertia",
    "attach",
    "at",
    "angle",
    "spring",
    "rest",
    "damper",
    "drag",
    "torque",
    "friction",
    "stops",
    "extension",
    "children",
    "chain",
];

impl Parser<'_> {
    /// `name`, `name[index]` or `name[range]`.
    pub fn declaration(&mut self, cursor: &mut Cursor, wanted: &str) -> Option<Declaration> {
        let word = self.word(cursor, wanted)?;
        if cursor.at_range() {
            let message = format!("write a range in brackets, as in `{}[1..=3]`", stem(&word.text));
            return self.fail(word.place, message);
        }
        let Some(mut inner) = cursor.take_group(Delimiter::Bracket) else {
            return Some(Declaration::One(Name { place: word.place, word, index: None }));
        };
        let found = self.index_or_range(&mut inner)?;
        self.finish(&inner, "`]`")?;
        let place = word.place.to(cursor.previous);
        Some(match found {
            Ok(index) => Declaration::One(Name { word, index: Some(Box::new(index)), place }),
            Err(range) => Declaration::Many(word, Box::new(range)),
        })
    }

    /// `depth` counts the links that this one is written inside.
    pub fn link(&mut self, cursor: &mut Cursor, depth: usize) -> Option<Link> {
        if depth >= DEEPEST_NESTING {
            self.too_deep(cursor.place());
            return None;
        }
        let declaration = self.declaration(cursor, "a link's name, such as `l1`")?;
        let mut link = Link { declaration, properties: Fields::default(), below: Vec::new() };
        let (start, mut after) = (cursor.place(), cursor.fork());
        let misplaced =
            if after.take_punct(':') { Delimiter::Brace } else { Delimiter::Parenthesis };
        let mut properties = after.take_group(misplaced);
        if properties.is_some() {
            let name = &link.declaration.word().text;
            let message =
                format!("properties follow the name in braces, as in `{name} {{ mass: 2 }}`");
            self.diagnostics.report(start, message);
            *cursor = after;
        }
        properties = properties.or_else(|| cursor.take_group(Delimiter::Brace));
        if let Some(mut inner) = properties {
            self.list(&mut inner, ',', |parser, cursor| parser.property(cursor, &mut link, depth));
        }
        Some(link)
    }

    fn property(&mut self, cursor: &mut Cursor, link: &mut Link, depth: usize) -> Option<()> {
        let (key, place) = self.key(cursor, &PROPERTIES, "a link", ["property", "properties"])?;
        match (key, &link.declaration) {
            ("children" | "chain", Declaration::Many(word, _)) => {
                let message = format!(
                    "a range of links has no `{key}` of its own; write the link that carries them \
                     apart, as in `{}[n] {{ {key}: […] }}`",
                    word.text
                );
                return self.fail(place, message);
            }
            ("children" | "chain", _) => {
                link.below.push(self.links(cursor, key == "chain", depth + 1)?);
            }
            _ => self.field(cursor, (key, place), &mut link.properties),
        }
        Some(())
    }

    pub fn links(&mut self, cursor: &mut Cursor, in_series: bool, depth: usize) -> Option<Links> {
        let mut inner =
            self.group(cursor, Delimiter::Bracket, "links in brackets, as in `[l2, l3]`")?;
        let links = self.list(&mut inner, ',', |parser, cursor| parser.link(cursor, depth));
        Some(Links { in_series, links })
    }
}
