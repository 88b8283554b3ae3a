//! Round numbers along an axis, and their labels.

use super::TICK_TEXT;
use super::axis::Scale;
use crate::plot::render::text_width;

#[derive(Clone, Debug)]
pub(super) struct Tick {
    pub fraction: f64,
    /// Empty on a minor tick.
    pub label: String,
}

pub(super) fn widest(ticks: &[Tick]) -> f64 {
    ticks.iter().map(|tick| text_width(&tick.label, TICK_TEXT)).fold(0.0, f64::max)
}

/// The ticks of a vertical axis of this length.
pub(super) fn vertical(scale: Scale, length: f64) -> Vec<Tick> {
    ticks(scale, (length / 26.0).clamp(3.0, 9.0))
}

/// The ticks of a horizontal axis, few enough that their labels stand apart.
pub(super) fn horizontal(scale: Scale, length: f64) -> Vec<Tick> {
    let mut most = (length / 46.0).clamp(3.0, 10.0);
    loop {
        let ticks = ticks(scale, most);
        let labelled: Vec<_> = ticks.iter().filter(|tick| !tick.label.is_empty()).collect();
        let room = (widest(&ticks) + 10.0) / length;
        let apart = |pair: &[&Tick]| (pair[1].fraction - pair[0].fraction).abs() >= room;
        if most < 1.5 || labelled.windows(2).all(apart) {
            return ticks;
        }
        most /= 1.3;
    }
}

/// Labelled ticks cut the axis into at most about `most` parts.
fn ticks(scale: Scale, most: f64) -> Vec<Tick> {
    let (low, high) = (scale.from.min(scale.to), scale.from.max(scale.to));
    let values = match (scale.log, high - low < 1.0) {
        (false, _) => linear(low, high, most),
        (true, true) => linear(10_f64.powf(low), 10_f64.powf(high), most),
        (true, false) => logarithmic(low, high, most),
    };
    let ticks = values.into_iter().map(|(at, label)| Tick { fraction: scale.fraction(at), label });
    ticks.filter(|tick| (-1e-9..=1.0 + 1e-9).contains(&tick.fraction)).collect()
}

/// The smallest of 1, 2 or 5 times a power of ten that reaches `least`, as digit and exponent.
fn round_step(least: f64) -> (i64, i32) {
    let exponent = least.log10().floor().clamp(-307.0, 307.0) as i32;
    let reaches = |&digit: &i64| digit as f64 * 10_f64.powi(exponent) >= least * (1.0 - 1e-9);
    [1, 2, 5].into_iter().find(reaches).map_or((1, exponent + 1), |digit| (digit, exponent))
}

fn linear(low: f64, high: f64, most: f64) -> Vec<(f64, String)> {
    let cut_into = |parts: f64| {
        let (digit, exponent) = round_step((high - low) / parts);
        (digit, exponent, digit as f64 * 10_f64.powi(exponent))
    };
    let (.., step) = cut_into(most);
    // One label alone gives no scale. Fewer than three parts mean that there is no room for more.
    let is_lone = most >= 3.0 && (high / step).floor() <= (low / step).ceil();
    let (digit, exponent, step) = cut_into(if is_lone { 2.0 * most } else { most });
    let magnitude = low.abs().max(high.abs()).log10().floor().clamp(-307.0, 307.0) as i32;
    let power = if (-3..=5).contains(&magnitude) { 0 } else { magnitude };
    let decimals = (power - exponent).max(0) as usize;
    let label = |multiple: i64| {
        let mantissa = multiple as f64 * digit as f64 * 10_f64.powi(exponent - power);
        let number = format!("{mantissa:.decimals$}").replace('-', "−");
        match (power, multiple) {
            (0, _) => number,
            (_, 0) => "0".into(),
            _ => format!("{number}×{}", power_of_ten(power)),
        }
    };
    let multiples = (low / step).floor() as i64..=(high / step).ceil() as i64;
    multiples.take(30).map(|multiple| (multiple as f64 * step, label(multiple))).collect()
}

fn logarithmic(low: f64, high: f64, most: f64) -> Vec<(f64, String)> {
    let (digit, exponent) = round_step(((high - low) / most).max(1.0));
    let stride = digit.saturating_mul(10_i64.saturating_pow(exponent.unsigned_abs()));
    let plain = low > -3.5 && high < 4.5;
    let with_between = high - low < 2.7 && most >= 3.0 * (high - low);
    let mut ticks = Vec::new();
    for decade in low.floor().max(-324.0) as i32..=high.ceil().min(308.0) as i32 {
        for digit in 1..=if stride == 1 { 9 } else { 1 } {
            let value = f64::from(digit) * 10_f64.powf(f64::from(decade));
            let labelled = i64::from(decade) % stride == 0
                && (digit == 1 || with_between && matches!(digit, 2 | 5));
            let label = match digit {
                _ if !labelled => String::new(),
                _ if plain => format!("{value:.*}", (-decade).max(0) as usize),
                1 => power_of_ten(decade),
                _ => format!("{digit}×{}", power_of_ten(decade)),
            };
            if labelled || stride <= 5 {
                ticks.push((value, label));
            }
        }
    }
    ticks
}

fn power_of_ten(exponent: i32) -> String {
    const RAISED: [char; 10] = ['⁰', '¹', '²', '³', '⁴', '⁵', '⁶', '⁷', '⁸', '⁹'];
    let raise = |c: char| c.to_digit(10).map_or('⁻', |digit| RAISED[digit as usize]);
    "10".chars().chain(exponent.to_string().chars().map(raise)).collect()
}
