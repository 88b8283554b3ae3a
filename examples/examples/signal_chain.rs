//! How a signal travels down a hanging chain, which is a low-pass filter of high order.
//!
//! A torque at the top accelerates only the first two links directly. Above the highest mode,
//! each further link takes another 40 dB per decade from the signal. A short, gentle pulse shows
//! the same: the spectrum of each link's motion falls off by that power law.

use std::f64::consts::TAU;

use examples::check;
use pendulum_runtime::plot::{Color, Figure, HeatMap, Series};
use pendulum_runtime::prelude::*;

pendulum! {
    struct Chain;
    const n = 6;
    params: { u: 0, pulse: 0, width: 0.08 };
    gravity: 1;
    root: l1 { length: 1, mass: 1, drag: 0.05, torque: u + pulse * exp(-((t - 1) / width)^2 / 2) };
    chain: [l[2..=n] { length: 1, mass: 1, drag: 0.05 }];
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let chain = Chain::default();
    let linear = chain.linearize(0.0, &State::default());
    let response = linear.frequency_response("u", 0.1, 40.0).samples(800).run()?;
    for (above, link) in chain.coordinate_names().iter().enumerate() {
        let slope = 20.0 * response.slopes(link)?[799];
        let limit = -40.0 * above.max(1) as f64;
        println!("{link}: {slope:.1} dB per decade at 40 rad/s (limit: {limit})");
        // The highest mode, at 4 rad/s, still adds about (4/40)² to it.
        check("the slope", slope, limit, -0.015 * limit)?;
    }
    response
        .plot()
        .title("Response to a torque at the top")
        .save(examples::output("signal_chain.png")?)?;
    linear.plot_modes(4)?.save(examples::output("signal_chain_modes.png")?)?;
    follow_a_pulse(&Chain { pulse: 1e-3, ..chain })
}

const INTERVAL: f64 = 0.04;

fn follow_a_pulse(chain: &Chain) -> Result<(), Box<dyn std::error::Error>> {
    // The motion must die away, or its end would leak into the spectrum.
    let run =
        chain.simulate(State::default(), 0.0, 1200.0).tolerance(1e-12).absolute_tolerance(1e-18);
    let samples = run.max_step(chain.width).run()?.sample(INTERVAL)?;
    let signals: Vec<Vec<f64>> =
        (0..6).map(|link| samples.states().iter().map(|state| state.q[link]).collect()).collect();
    let early = signals.iter().flat_map(|signal| signal[..=500].iter().map(|angle| 1e6 * angle));
    let map = HeatMap::new((0.0, 500.0 * INTERVAL), (1.0, 6.0), 501, early).label("angle (µrad)");
    let map = Figure::new().heat_map(map).x_label("t (s)").y_label("link").y_range(6.5, 0.5);

    let frequencies: Vec<_> = (0..=240).map(|k| 30.0 * 0.98_f64.powi(k)).collect();
    let mut spectra =
        Figure::new().x_log().y_log().x_label("ω (rad/s)").y_label("gain (rad / N m)");
    for (above, signal) in signals.iter().take(4).enumerate() {
        let input = |omega: f64| {
            chain.pulse * chain.width * TAU.sqrt() * (-(omega * chain.width).powi(2) / 2.0).exp()
        };
        let gain = |&omega: &f64| [omega, amplitude(signal, omega) / input(omega)];
        let spectrum: Vec<_> = frequencies.iter().map(gain).collect();
        let (factor, power) = power_law(&spectrum[..20]);
        let (name, limit) = (chain.coordinate_names()[above], -2.0 * above.max(1) as f64);
        println!("{name}: the spectrum from 20 to 30 rad/s falls as ω^{power:.2} (limit: {limit})");
        // As above, with (4/20)² for the highest mode.
        check("the power", power, limit, -0.04 * limit)?;
        let law = [6.0, 30.0].map(|omega: f64| [omega, factor * omega.powf(power)]);
        spectra = spectra.with(Series::line(spectrum).label(name));
        spectra = spectra.with(Series::line(law).color(Color::BLACK).dashed().width(1.0));
    }
    let panels =
        [map.title("A pulse at the top"), spectra.title("Its spectra, and the fitted power laws")];
    Figure::grid(2, panels).size(1100, 420).save(examples::output("signal_chain_pulse.png")?)?;
    Ok(())
}

/// The modulus of a signal's Fourier transform.
fn amplitude(signal: &[f64], omega: f64) -> f64 {
    let (mut real, mut imaginary) = (0.0, 0.0);
    for (k, value) in signal.iter().enumerate() {
        let (sin, cos) = (omega * INTERVAL * k as f64).sin_cos();
        (real, imaginary) = (real + value * cos, imaginary + value * sin);
    }
    INTERVAL * f64::hypot(real, imaginary)
}

/// The `c` and `p` of `y = c xᵖ`, by least squares on the logarithms.
fn power_law(points: &[[f64; 2]]) -> (f64, f64) {
    let logs = || points.iter().map(|point| point.map(f64::ln));
    let [x, y] = [0, 1].map(|axis| logs().map(|log| log[axis]).sum::<f64>() / points.len() as f64);
    let spread: f64 = logs().map(|log| (log[0] - x).powi(2)).sum();
    let power = logs().map(|log| (log[0] - x) * (log[1] - y)).sum::<f64>() / spread;
    ((y - power * x).exp(), power)
}
