//! The equations in the documentation are those of the code: this reads them back and computes.

use std::collections::HashMap;
use std::iter::Peekable;
use std::str::Chars;

use pendulum_runtime::prelude::*;

use crate::{assert_close, for_each_model, uneven_state};

type Values = HashMap<String, f64>;

const SUPERSCRIPTS: &str = "⁰¹²³⁴⁵⁶⁷⁸⁹";

struct Reader<'a> {
    text: Peekable<Chars<'a>>,
    values: &'a Values,
}

impl Reader<'_> {
    fn peek(&mut self) -> char {
        while self.text.next_if_eq(&' ').is_some() {}
        self.text.peek().copied().unwrap_or(')')
    }

    fn take(&mut self, wanted: char) -> bool {
        self.peek() == wanted && self.text.next().is_some()
    }

    fn sum(&mut self) -> f64 {
        let mut sum = 0.0;
        while !matches!(self.peek(), ')' | ',') {
            self.take('+');
            let mut term = if self.take('−') { -1.0 } else { 1.0 };
            while !matches!(self.peek(), '+' | '−' | ')' | ',') {
                term *= if self.take('/') { self.power().recip() } else { self.power() };
            }
            sum += term;
        }
        self.text.next();
        sum
    }

    fn power(&mut self) -> f64 {
        let base = self.atom();
        let mut exponent = None;
        while let Some(digit) = self.text.next_if(|&c| SUPERSCRIPTS.contains(c)) {
            let digit = SUPERSCRIPTS.chars().position(|c| c == digit).unwrap() as f64;
            exponent = Some(10.0 * exponent.unwrap_or(0.0) + digit);
        }
        base.powf(if self.take('^') { self.atom() } else { exponent.unwrap_or(1.0) })
    }

    fn atom(&mut self) -> f64 {
        if self.take('(') {
            return self.sum();
        }
        let is_in_word = |c: &char| !" (),^".contains(*c) && !SUPERSCRIPTS.contains(*c);
        let word: String = std::iter::from_fn(|| self.text.next_if(is_in_word)).collect();
        if self.text.next_if_eq(&'(').is_none() {
            return word.parse().unwrap_or_else(|_| {
                *self.values.get(&word).unwrap_or_else(|| panic!("`{word}` is unknown"))
            });
        }
        let x = self.sum();
        match word.as_str() {
            "sin" => x.sin(),
            "cos" => x.cos(),
            "tan" => x.tan(),
            "atan" => x.atan(),
            "tanh" => x.tanh(),
            "exp" => x.exp(),
            "ln" => x.ln(),
            "sqrt" => x.sqrt(),
            "abs" => x.abs(),
            "sign" => x.signum(),
            "min" => x.min(self.sum()),
            other => panic!("`{other}` is no function"),
        }
    }
}

fn evaluate(text: &str, values: &Values) -> f64 {
    Reader { text: text.chars().peekable(), values }.sum()
}

/// Every line's value by its left side. An equation of motion gives `name:` and `name=`.
fn read<M: Model<N, Real = f64>, const N: usize>(
    model: &M,
    t: f64,
    state: &State<f64, N>,
    a: &[f64; N],
) -> Values {
    let names = model.parameter_names().iter().map(ToString::to_string);
    let mut values: Values = names.zip(model.parameters().as_ref().iter().copied()).collect();
    values.extend(
        [("t", t), ("½", 0.5), ("π", std::f64::consts::PI)]
            .map(|(name, value)| (name.to_owned(), value)),
    );
    for (dots, numbers) in [("", &state.q), ("\u{307}", &state.v), ("\u{308}", a)] {
        values.extend((0..N).map(|i| (symbol(model, i, dots), numbers[i])));
    }
    for line in
        model.equations().replace("\n    ", " ").lines().filter(|line| !line.starts_with("The "))
    {
        let Some((left, right)) = line.rsplit_once(" = ") else { continue };
        if let Some((name, left)) = left.split_once(": ") {
            values.insert(format!("{name}:"), evaluate(left, &values));
            values.insert(format!("{name}="), evaluate(right, &values));
        } else {
            values.insert(left.to_owned(), evaluate(right, &values));
        }
    }
    values
}

fn symbol<M: Model<N>, const N: usize>(model: &M, index: usize, dots: &str) -> String {
    match model.coordinate_names()[index] {
        "cart" => format!("x{dots}"),
        name => {
            let (letter, link) =
                name.strip_suffix(".extension").map_or(('θ', name), |link| ('s', link));
            let number = Some(&link[1..]).filter(|rest| rest.parse::<u32>().is_ok());
            format!("{letter}{dots}{}", number.map_or(format!("_{link}"), str::to_owned))
        }
    }
}

fn prints_what_it_computes<M: Model<N, Real = f64>, const N: usize>(model: &M) {
    let (t, state, a) = (0.4, uneven_state(), uneven_state().v.map(|x| 1.0 - x));
    let printed = read(model, t, &state, &a);
    let (kinetic, potential) = (model.kinetic_energy(t, &state), model.potential_energy(t, &state));
    let energies = ["T", "V", "L = T − V"].map(|name| printed[name]);
    assert_close(model.equations(), &energies, &[kinetic, potential, kinetic - potential], 1e-13);

    let sides = |i| {
        printed[&format!("{}:", symbol(model, i, ""))]
            - printed[&format!("{}=", symbol(model, i, ""))]
    };
    assert_close(
        model.equations(),
        &(0..N).map(sides).collect::<Vec<_>>(),
        &model.inverse_dynamics(t, &state, &a),
        1e-13,
    );

    for dots in ["", "\u{307}"] {
        let lagrangian = |i: usize, step: f64| {
            let mut state = state;
            (if dots.is_empty() { &mut state.q } else { &mut state.v })[i] += step;
            model.kinetic_energy(t, &state) - model.potential_energy(t, &state)
        };
        let found: Vec<_> =
            (0..N).map(|i| printed[&format!("∂L/∂{}", symbol(model, i, dots))]).collect();
        let slopes: Vec<_> =
            (0..N).map(|i| (lagrangian(i, 1e-5) - lagrangian(i, -1e-5)) / 2e-5).collect();
        // The difference quotient is good to about 1e-9.
        assert_close(model.equations(), &found, &slopes, 1e-8);
    }
}

#[test]
fn the_printed_equations_match_the_code() {
    // `Bungee` is too long for closed forms.
    for_each_model!(prints_what_it_computes: CartDouble Coupled Crane Pendulum Elastic Fan FlyLine Kapitza Lobas Pipe Reut Rope Tree Ziegler);
}
