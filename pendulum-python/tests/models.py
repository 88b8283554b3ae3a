from pendulum_dynamics import Model

G = 9.81
SINGLE = Model("params: { b: 0, u: 0 }; root: l1 { damper: b, torque: u }")
DOUBLE = Model("chain: [l1, l2]")
ZIEGLER = Model("""
    params: { p: 1, k: 1, b: 0.01 };
    gravity: 0;
    zero: up;
    chain: [l[1..=2] { length: 1, mass: 3 - i, spring: 1, damper: b }];
    follower: { on: l2, force: p, tracking: k };
""")
# Mathieu's equation for small swings, with the natural frequency 1.
SHAKEN = Model("""
    params: { a: 0.05, w: 2, b: 0 };
    gravity: 1;
    pivot: { y: a * cos(w * t) };
    period: 2 * pi / w;
    root: l1 { damper: b };
""")
# Van der Pol's oscillator, whose cycle has the amplitude 2 √mu.
POL = Model("""
    params: { mu: -0.1, c: 1 };
    gravity: 0;
    root: l1 { spring: c, torque: (mu - l1.angle^2) * l1.rate };
""")


def flutter_load(b):
    """That of Ziegler's column, in closed form."""
    return 41 / 28 + b * b / 2
