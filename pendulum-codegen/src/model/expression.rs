//! Expressions, from the syntax tree into the graph.

use super::scope::{Let, Meaning, Scope, Site, function_names};
use super::uses::{Uses, Value};
use crate::diagnostic::{Place, suggest};
use crate::graph::{Binary, Expr, Function, Member, Symbol};
use crate::syntax::{Expression, Form, Name, Word};

impl<'a> Scope<'a> {
    /// Every part is lowered even after one has failed, so that all mistakes are found.
    pub fn value(&mut self, expression: &Expression, site: Site) -> Option<Value> {
        self.count(expression, site)?;
        let place = expression.place;
        let value = match &expression.form {
            Form::Number(number) => plain(self.graph.number(*number), Uses::Constants, place),
            Form::Name(name) => self.name(name, site)?,
            Form::Member(name, member) => {
                plain_symbol(self.member(name, member, site)?, self, place)
            }
            Form::Call(function, arguments) => self.call(function, arguments, site)?,
            Form::Negated(inner) => {
                let inner = self.value(inner, site)?;
                Value { node: (-self.graph.expr(inner.node)).node, ..inner }
            }
            Form::Power(base, exponent) => {
                let (base, exponent) = (self.value(base, site), self.value(exponent, site));
                self.combine(Binary::Pow, base?, exponent?)
            }
            Form::Sum(terms) => self.fold(terms, [Binary::Add, Binary::Sub], site)?,
            Form::Product(factors) => self.fold(factors, [Binary::Mul, Binary::Div], site)?,
            Form::Tuple(_) | Form::Block(_) => return self.fail(place, "expected one number here"),
            Form::Invalid => return None,
        };
        let largest = if self.single_precision { f32::MAX.into() } else { f64::MAX };
        match self.graph.constant(value.node) {
            Some(constant) if constant.is_nan() => self.fail(place, "this has no real value"),
            Some(constant) if constant.abs() > largest => {
                self.fail(place, "this is infinite, or too large to compute with")
            }
            _ => Some(value),
        }
    }

    fn combine(&self, binary: Binary, left: Value, right: Value) -> Value {
        left.joined(
            right,
            self.graph.expr(left.node).binary(binary, self.graph.expr(right.node)).node,
        )
    }

    fn fold(
        &mut self,
        parts: &[(bool, Expression)],
        operators: [Binary; 2],
        site: Site,
    ) -> Option<Value> {
        let mut result = self.value(&parts[0].1, site);
        for (inverse, part) in &parts[1..] {
            let operator = operators[usize::from(*inverse)];
            let mut value = self.value(part, site);
            if operator == Binary::Div
                && value.is_some_and(|value| self.graph.constant(value.node) == Some(0.0))
            {
                let when = site.index.map_or(String::new(), |i| format!(" where i = {i}"));
                value = self.fail(part.place, format!("this divides by zero{when}"));
            }
            result = result.zip(value).map(|(left, right)| self.combine(operator, left, right));
        }
        result
    }

    fn call(&mut self, word: &Word, arguments: &[Expression], site: Site) -> Option<Value> {
        let values: Vec<_> = arguments.iter().map(|argument| self.value(argument, site)).collect();
        let Word { text: name, place, .. } = word;
        let unary = Function::NAMED.iter().find(|named| named.0 == name);
        let binary = Binary::NAMED.iter().find(|named| named.0 == name);
        let message = match (unary, binary, &values[..]) {
            (Some(&(_, function)), _, &[x]) => {
                return x.map(|x| Value { node: self.graph.expr(x.node).call(function).node, ..x });
            }
            (_, Some(&(_, binary)), &[a, b]) => return Some(self.combine(binary, a?, b?)),
            (Some(_), ..) => format!("`{name}` takes one argument, but has {}", values.len()),
            (_, Some(_), _) => format!("`{name}` takes two arguments, but has {}", values.len()),
            _ if matches!(name.as_str(), "cubic" | "hard" | "soft") => {
                format!("`{name}` is a spring law, so it must be the whole value of a `spring`")
            }
            _ if self.names.contains_key(name) => {
                format!("`{name}` is no function; a product needs `*`")
            }
            _ if name == "linear" => {
                "a linear spring is its stiffness alone, as in `spring: c`".to_owned()
            }
            _ if name.starts_with("pow") => {
                format!("no function is called `{name}`; write a power with `^`")
            }
            _ => format!(
                "no function is called `{name}`; {}",
                suggest(name, &function_names(), "functions")
            ),
        };
        self.fail(*place, message)
    }

    fn name(&mut self, name: &Name, site: Site) -> Option<Value> {
        let (text, place) = (self.spell(name, site)?, name.place);
        let integer = match text.as_str() {
            "t" => return Some(plain_symbol(Symbol::Time, self, place)),
            "pi" => return Some(plain(self.graph.pi(), Uses::Constants, place)),
            "i" if site.index.is_none() && self.lost.covers("i") => return None,
            "i" => self.counter(place, site)?,
            _ => match self.names.get(&text).copied().or_else(|| self.adopt_field(&text)) {
                Some(Meaning::Const(value, statement)) => {
                    self.constant(&text, value, statement, place, site)?
                }
                Some(Meaning::Parameter(index)) => {
                    return Some(plain_symbol(Symbol::Parameter(index), self, place));
                }
                Some(Meaning::Let(index)) => return self.named_let(index, &text, place, site),
                Some(Meaning::MissingField) => {
                    return self.missing_field(&text, &format!(" for the parameter `{text}`"));
                }
                None => return self.unknown_name(name, &text, site),
            },
        };
        Some(plain(self.graph.integer(integer), Uses::Constants, place))
    }

    fn member(&mut self, name: &Name, member: &Word, site: Site) -> Option<Symbol> {
        let (owner, members): (_, &[_]) = if name.word.text == "cart" && name.index.is_none() {
            if !self.has_cart && !self.lost.covers("cart") {
                return self
                    .fail_once(name.place, "this model has no cart; add `cart: { mass: 1 }`");
            }
            ("the cart", &[("x", "vx", Member::Cart)])
        } else {
            let link = self.link(name, site, "this is a member of")?;
            let (x, y) = (Member::X(link), Member::Y(link));
            (
                "a link",
                &[
                    ("angle", "rate", Member::Angle(link)),
                    ("bend", "bend_rate", Member::Bend(link)),
                    ("extension", "extension_rate", Member::Extension(link)),
                    ("x", "vx", x),
                    ("y", "vy", y),
                ],
            )
        };
        for &(position, rate, found) in members {
            if member.text == position || member.text == rate {
                return Some(if member.text == rate {
                    Symbol::MemberRate(found)
                } else {
                    Symbol::Member(found)
                });
            }
        }
        if name.word.text != "cart" && matches!(member.text.as_str(), "length" | "mass") {
            let message = format!(
                "a link's {} is no member; use its parameter, such as `{}1` for the link `l1`, or share the value with `let`",
                member.text,
                &member.text[..1]
            );
            return self.fail(member.place, message);
        }
        let names: Vec<_> = members.iter().flat_map(|member| [member.0, member.1]).collect();
        self.fail(
            member.place,
            format!(
                "{owner} has no member `{}`; {}",
                member.text,
                suggest(&member.text, &names, "members")
            ),
        )
    }

    /// Declares a `let`. Its value waits until all names are known.
    pub fn declare_let(&mut self, word: &Word, value: &'a Expression, statement: usize) {
        let mut entry = Let { value, statement, indexed_uses: Vec::new(), indexed: false };
        self.find_counter(value, &mut entry);
        self.define(&word.text, word.place, Meaning::Let(self.lets.len()));
        self.lets.push(entry);
    }

    fn find_counter(&self, expression: &Expression, entry: &mut Let) {
        match &expression.form {
            Form::Name(Name { index: Some(index), .. })
            | Form::Member(Name { index: Some(index), .. }, _)
            | Form::Negated(index) => {
                self.find_counter(index, entry);
            }
            Form::Name(Name { word, .. }) => match self.names.get(&word.text) {
                Some(&Meaning::Let(index)) if self.lets[index].indexed => {
                    entry.indexed = true;
                    entry.indexed_uses.push(index);
                }
                _ => entry.indexed |= word.text == "i",
            },
            Form::Power(base, exponent) => {
                [base, exponent].into_iter().for_each(|part| self.find_counter(part, entry));
            }
            Form::Call(_, parts) | Form::Tuple(parts) => {
                parts.iter().for_each(|part| self.find_counter(part, entry));
            }
            Form::Sum(parts) | Form::Product(parts) => {
                parts.iter().for_each(|part| self.find_counter(&part.1, entry));
            }
            Form::Number(_) | Form::Member(..) | Form::Block(_) | Form::Invalid => {}
        }
    }

    /// Lowers the `let`s that are the same wherever they are used.
    pub fn lower_plain_lets(&mut self) {
        for index in 0..self.lets.len() {
            if !self.lets[index].indexed {
                self.lower_let(index, None);
            }
        }
    }

    fn named_let(&mut self, index: usize, name: &str, place: Place, site: Site) -> Option<Value> {
        let Let { statement, indexed, .. } = self.lets[index];
        if site.in_let && statement == site.statement {
            return self.fail(place, format!("`{name}` cannot be defined in terms of itself"));
        }
        if site.in_let && statement > site.statement {
            return self.fail(
                place,
                format!("a `let` can only use those before it; move `let {name}` up"),
            );
        }
        if indexed && site.index.is_none() {
            return self.fail(
                place,
                format!("`{name}` depends on `i`, which has a value only inside a range"),
            );
        }
        let i = site.index.filter(|_| indexed);
        // A worklist, not recursion: a chain of `let`s may be thousands long.
        let mut waiting = vec![index];
        while let Some(&next) = waiting.last() {
            let is_missing = |index: &usize| !self.let_values.contains_key(&(*index, i));
            let before = waiting.len();
            if is_missing(&next) {
                waiting.extend(self.lets[next].indexed_uses.iter().copied().filter(is_missing));
            }
            if waiting.len() > before {
                continue;
            }
            if is_missing(&next) {
                self.lower_let(next, i);
            }
            waiting.pop();
        }
        self.let_values[&(index, i)].map(|value| Value { culprit: place, ..value })
    }

    fn lower_let(&mut self, index: usize, i: Option<i64>) {
        let Let { value, statement, .. } = self.lets[index];
        let value = self.value(value, Site { statement, index: i, in_let: true });
        self.let_values.insert((index, i), value);
    }
}

fn plain(expr: Expr<'_>, uses: Uses, culprit: Place) -> Value {
    Value { node: expr.node, uses, culprit }
}

fn plain_symbol(symbol: Symbol, scope: &Scope, place: Place) -> Value {
    let uses = match symbol {
        Symbol::Parameter(_) => Uses::Parameters,
        Symbol::Time => Uses::Time,
        Symbol::Member(_) => Uses::Positions,
        _ => Uses::Rates,
    };
    plain(scope.graph.symbol(symbol), uses, place)
}
