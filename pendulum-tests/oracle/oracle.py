#!/usr/bin/env python3
"""The meaning of the model language, by textbook Euler-Lagrange in SymPy.

    oracle.py MODEL.pendulum [SEED]

prints energy, mass matrix and accelerations at three random states as JSON, from 40 digits.
The second state has a Runge-Kutta step too, and the derivatives of that and of the accelerations.
Slow by design; meant for up to about eight links.
"""

import json
import random
import re
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import mpmath
import sympy as sp

from language import braces, read_model, resolve, split

mpmath.mp.dps = 40
STEP = 1 / 128
TOKEN = re.compile(r"(\.?\d[\d_]*\.?[\d_]*(?:[eE][+-]?[\d_]+)?)|\w+(?:\s*\.\s*\w+)?")


class Sign(sp.Function):  # type: ignore[misc]
    """Unlike SymPy's sign, it has the derivative 0 everywhere: no Dirac deltas."""

    _imp_ = staticmethod(lambda x: int(x > 0) - int(x < 0))

    def fdiff(self, argindex: int = 1) -> sp.Expr:
        return sp.Integer(0)


class Magnitude(sp.Function):  # type: ignore[misc]
    """abs, with the derivative Sign."""

    _imp_ = staticmethod(abs)

    def fdiff(self, argindex: int = 1) -> sp.Expr:
        return Sign(self.args[0])


FUNCTIONS = {
    name: getattr(sp, name)
    for name in "sin cos tan asin acos atan atan2 sinh cosh tanh exp ln sqrt pi".split()
} | {
    "sign": Sign,
    "abs": Magnitude,
    "min": lambda a, b: (a + b - Magnitude(a - b)) / 2,
    "max": lambda a, b: (a + b + Magnitude(a - b)) / 2,
}


def is_free(link: dict[str, Any]) -> bool:
    """Whether the link's extension is a coordinate."""
    return str(link.get("extension", "")).startswith("{")


class Oracle:
    """Derives M(q) a = f(t, q, v) for one model."""

    def __init__(self, text: str) -> None:
        self.model = read_model(text)
        self.t = sp.Symbol("t", real=True)
        self.names: dict[str, Any] = FUNCTIONS | {"t": self.t}
        self.names |= {name: sp.Integer(value) for name, value in self.model["consts"].items()}
        self.lets = self.model["lets"]
        self.defaults: dict[str, float] = {}
        for name, value, i in self.model["params"]:
            self.declare(
                name, float(self.expr(value, i).replace(Sign, sp.sign).replace(Magnitude, sp.Abs))
            )
        size = sum(("angle" not in link) + is_free(link) for link in self.model["links"]) + (
            "cart" in self.model
        )
        self.q = sp.Matrix(sp.symbols(f"q.:{size}", real=True))
        self.v = sp.Matrix(sp.symbols(f"v.:{size}", real=True))
        self.kinetic = self.potential = self.elastic = self.rayleigh = sp.Integer(0)
        self.applied = sp.zeros(size, 1)
        self.down = 1 if self.model.get("zero", "down") == "down" else -1
        self.place_links()
        self.add_links()
        self.add_loads()
        momentum = sp.Matrix([self.kinetic]).jacobian(self.v).T
        self.mass = momentum.jacobian(self.v)
        self.forcing = (
            self.gradient(self.kinetic - self.potential, self.q)
            - self.gradient(self.rayleigh, self.v)
            + self.applied
            - momentum.jacobian(self.q) * self.v
            - momentum.diff(self.t)
        )

    def declare(self, name: str, default: float) -> str:
        if name not in self.defaults:
            self.defaults[name] = default
            self.names[name] = sp.Symbol(name, real=True)
        return name

    def lookup(self, name: str, index: int | None) -> Any:
        if name == "i" and index is not None:
            return sp.Integer(index)
        return self.expr(self.lets[name], index) if name in self.lets else self.names[name]

    def expr(self, text: Any, index: int | None = None) -> sp.Expr:
        """SymPy sees only placeholders, so no name of its own or of Python's can get in the way."""
        values: dict[str, Any] = {}

        def hide(token: re.Match[str]) -> str:
            word, key = "".join(token[0].split()), f"_{len(values)}"
            values[key] = (
                sp.Rational(word.replace("_", "")) if token[1] else self.lookup(word, index)
            )
            return key

        plain = resolve(" ".join(str(text).split()), self.model["consts"], index)
        return sp.sympify(TOKEN.sub(hide, plain), locals=values)

    @staticmethod
    def gradient(scalar: sp.Expr, by: sp.Matrix) -> sp.Matrix:
        return sp.Matrix([scalar]).jacobian(by).T

    def rate(self, value: sp.Matrix) -> sp.Matrix:
        return value.jacobian(self.q) * self.v + value.diff(self.t)

    def axis(self, angle: sp.Expr) -> sp.Matrix:
        return sp.Matrix([sp.sin(angle), -self.down * sp.cos(angle)])

    def point(self, link: SimpleNamespace, text: str | None, index: int | None) -> sp.Matrix:
        """A point of the link's body: `along` or `(along, across)`, and by default its tip."""
        if text is None:
            return link.tip
        pair = (
            split(text[1:-1], ",")
            if text.startswith("(") and len(split(text[1:-1], ",")) == 2
            else [text, "0"]
        )
        along, across = (self.expr(part, index) for part in pair)
        return (
            link.joint
            + (link.extension + along) * self.axis(link.angle)
            + across * self.axis(link.angle + sp.pi / 2)
        )

    def push(self, where: sp.Matrix, force: sp.Matrix) -> None:
        self.applied += where.jacobian(self.q).T * force

    def turn(self, angle: sp.Expr, moment: sp.Expr) -> None:
        self.applied += self.gradient(angle, self.q) * moment

    def add_spring(self, law: str, x: sp.Expr, index: int | None = None, rest: Any = 0) -> None:
        """The force is f(x − rest) even where the law's coefficients depend on the state."""
        stretch = sp.Dummy(real=True)
        energy = self.spring_energy(law, stretch, index)
        self.elastic += energy.xreplace({stretch: x - rest})
        self.applied -= self.gradient(x, self.q) * energy.diff(stretch).xreplace(
            {stretch: x - rest}
        )

    def add_damper(self, coefficient: sp.Expr, where: sp.Matrix) -> None:
        self.push(where, -coefficient * self.rate(where))

    def spring_energy(self, law: str, x: sp.Expr, index: int | None = None) -> sp.Expr:
        named = re.fullmatch(r"(cubic|hard|soft)\s*\((.*)\)", law, re.S)
        if not named:
            return self.expr(law, index) * x**2 / 2
        c, a = (self.expr(part, index) for part in split(named[2], ","))
        if named[1] == "cubic":
            return c * x**2 / 2 + a * x**4 / 4
        scale = 2 * a / sp.pi
        z = x / scale
        shape = -sp.ln(sp.cos(z)) if named[1] == "hard" else z * sp.atan(z) - sp.ln(1 + z**2) / 2
        return c * scale**2 * shape

    def place_links(self) -> None:
        self.gravity = self.model.get("gravity") or self.declare("g", 9.81)
        for link in self.model["links"]:
            numbered = re.fullmatch(r"l(\d+)", link["name"])
            suffix = numbered[1] if numbered else "_" + link["name"]
            for key in ("length", "mass"):
                link[key] = link.get(key) or self.declare(key[0] + suffix, 1.0)
        pivot = self.model.get("pivot", {})
        self.support = sp.Matrix([self.expr(pivot.get(key, 0)) for key in "xy"])
        coordinates = iter(self.q)
        if "cart" in self.model:
            self.support[0] += next(coordinates)
        self.placed: dict[str, SimpleNamespace] = {}
        for link in self.model["links"]:
            coordinate = (
                self.expr(link["angle"], link["i"]) if "angle" in link else next(coordinates)
            )
            parent = self.placed.get(link["parent"])
            base = parent.angle if parent else 0
            angle = coordinate + (base if self.model.get("angles") == "relative" else 0)
            length = self.expr(link["length"], link["i"])
            extension = (
                next(coordinates)
                if is_free(link)
                else self.expr(link.get("extension", 0), link["i"])
            )
            if parent:
                joint = self.point(parent, link.get("attach"), link["i"])
            else:
                joint = self.support + sp.Matrix(
                    [self.expr(p, link["i"]) for p in split(link.get("at", "(0,0)")[1:-1], ",")]
                )
            tip = joint + (length + extension) * self.axis(angle)
            vx, vy, rate, bend_rate, extension_rate = self.rate(
                sp.Matrix([*tip, angle, angle - base, extension])
            )
            self.placed[link["name"]] = SimpleNamespace(
                length=length,
                joint=joint,
                tip=tip,
                angle=angle,
                rate=rate,
                bend=angle - base,
                bend_rate=bend_rate,
                x=tip[0],
                y=tip[1],
                vx=vx,
                vy=vy,
                extension=extension,
                extension_rate=extension_rate,
            )
        self.expose_members()

    def expose_members(self) -> None:
        """Make `link.member` a name of its own, since a link's name can also be its length."""
        owners = {name: vars(link) for name, link in self.placed.items()}
        if "cart" in self.model:
            owners["cart"] = {"x": self.q[0], "vx": self.v[0]}
        for owner, members in owners.items():
            self.names |= {f"{owner}.{key}": value for key, value in members.items()}

    def add_mass(self, mass: sp.Expr, where: sp.Matrix, drag: Any = 0) -> None:
        velocity = self.rate(where)
        self.kinetic += mass * velocity.dot(velocity) / 2
        self.add_damper(drag, where)
        self.potential += mass * self.expr(self.gravity) * where[1]

    def add_links(self) -> None:
        for link in self.model["links"]:
            at, i = self.placed[link["name"]], link["i"]
            value = {
                key: self.expr(link.get(key, 0), i)
                for key in "mass inertia rest damper drag torque friction".split()
            }
            self.add_mass(value["mass"], self.point(at, link.get("com"), i), value["drag"])
            self.kinetic += value["inertia"] * at.rate**2 / 2
            self.add_spring(link.get("spring", "0"), at.bend, i, value["rest"])
            self.add_damper(value["damper"], sp.Matrix([at.bend]))
            self.turn(at.bend, value["torque"] - value["friction"] * Sign(at.bend_rate))
            if is_free(link):
                self.add_slider(dict(braces(link["extension"])), at.extension, i, driven=True)

    def add_slider(
        self, block: dict[str, str], x: sp.Expr, index: int | None = None, driven: bool = False
    ) -> None:
        self.add_spring(block.get("spring", "0"), x, index)
        self.add_damper(self.expr(block.get("damper", 0), index), sp.Matrix([x]))
        if driven:
            force, friction = (self.expr(block.get(key, 0), index) for key in ("force", "friction"))
            self.turn(x, force - friction * Sign(self.rate(sp.Matrix([x]))[0]))

    def loads(self, kind: str) -> Iterator[tuple[SimpleNamespace, dict[str, str], int | None]]:
        for block, i in self.model[kind]:
            yield self.placed[resolve(block["on"], self.model["consts"], i)], block, i

    def total(self, kind: str) -> sp.Expr:
        return sum(self.expr(text, i) for text, i in self.model[kind])

    def add_loads(self) -> None:
        if (cart := self.model.get("cart")) is not None:
            self.add_mass(self.expr(cart.get("mass", 0)), self.support)
            self.add_slider(cart, self.q[0], driven=True)
        for at, block, i in self.loads("restraint"):
            self.add_slider(block, at.x, i)
        for at, block, i in self.loads("follower"):
            direction = self.expr(block.get("tracking", 1), i) * at.angle + self.expr(
                block.get("skew", 0), i
            )
            force = self.expr(block["force"], i)
            self.push(at.tip, -force * self.axis(direction))
            self.turn(
                at.angle,
                force * self.expr(block.get("offset", 0), i) * sp.cos(direction - at.angle),
            )
        for at, block, i in self.loads("force"):
            self.push(at.tip, sp.Matrix([self.expr(block.get(key, 0), i) for key in "xy"]))
            self.turn(at.angle, self.expr(block.get("moment", 0), i))
        for at, block, i in self.loads("weight"):
            self.add_mass(self.expr(block["mass"], i), at.tip)
        self.potential += self.total("potential")
        self.rayleigh += self.total("dissipation")
        self.kinetic += self.total("kinetic")

    def compile(self, backend: str = "mpmath") -> Any:
        """Return f(t, q, v, params) -> (energy, mass matrix, forcing)."""
        params = [self.names[name] for name in self.defaults]
        outputs = [
            self.kinetic + self.potential + self.elastic,
            self.mass.tolist(),
            list(self.forcing),
        ]
        return sp.lambdify(
            [self.t, list(self.q), list(self.v), params], outputs, backend, dummify=True
        )


def jacobian(function: Callable[[Any], Any], x: Any) -> list[list[float]]:
    """Central differences, whose error with 40 digits is far below that of a float."""
    step = mpmath.mpf("1e-14")
    units = [step * mpmath.eye(len(x))[:, j] for j in range(len(x))]
    columns = [(function(x + unit) - function(x - unit)) / (2 * step) for unit in units]
    return [[float(mpmath.chop(x, 1e-20)) for x in row] for row in zip(*columns, strict=True)]


def derivatives(evaluate: Any, t: Any, y: Any, p: Any) -> dict[str, Any]:
    """At the state y = (q, v)."""
    n = len(y) // 2

    def accelerations(t: Any, y: Any, p: Any) -> Any:
        _, mass, forcing = evaluate(t, list(y)[:n], list(y)[n:], list(p))
        return mpmath.lu_solve(mpmath.matrix(mass), mpmath.matrix(forcing))

    def step(y: Any, p: Any) -> Any:
        def rate(t: Any, y: Any) -> Any:
            return mpmath.matrix([*list(y)[n:], *accelerations(t, y, p)])

        h = mpmath.mpf(STEP)
        k1 = rate(t, y)
        k2 = rate(t + h / 2, y + h / 2 * k1)
        k3 = rate(t + h / 2, y + h / 2 * k2)
        return y + h / 6 * (k1 + 2 * k2 + 2 * k3 + rate(t + h, y + h * k3))

    by_y = jacobian(lambda y: accelerations(t, y, p), y)
    return {
        "by_q": [row[:n] for row in by_y],
        "by_v": [row[n:] for row in by_y],
        "by_p": jacobian(lambda p: accelerations(t, y, p), p),
        "step": [float(x) for x in step(y, p)],
        "step_by_y": jacobian(lambda y: step(y, p), y),
        "step_by_p": jacobian(lambda p: step(y, p), p),
    }


def samples(text: str, seed: int = 0, count: int = 3, reach: float = 0.7) -> dict[str, Any]:
    """Evaluate at the defaults, then with each parameter scaled by up to 20%."""
    oracle, rng = Oracle(text), random.Random(seed)
    evaluate, rows = oracle.compile(), []
    for k in range(count):
        params = {
            n: round(d * rng.uniform(0.8, 1.2), 6) if k else d for n, d in oracle.defaults.items()
        }
        t = round(rng.uniform(0, 2), 3)
        q, v = ([round(rng.uniform(-r, r), 3) for _ in oracle.q] for r in (reach, 2))
        exact = [[mpmath.mpf(x) for x in group] for group in (q, v, params.values())]
        energy, mass, forcing = evaluate(mpmath.mpf(t), *exact)
        accelerations = mpmath.lu_solve(mpmath.matrix(mass), mpmath.matrix(forcing))
        rows.append(
            {
                "params": params,
                "t": t,
                "q": q,
                "v": v,
                "energy": float(energy),
                "mass_matrix": [[float(x) for x in row] for row in mass],
                "accelerations": [float(x) for x in accelerations],
            }
        )
        # The derivatives are many, so only one sample has them.
        if k == 1:
            y, p = mpmath.matrix(q + v), mpmath.matrix(exact[2])
            rows[-1] |= derivatives(evaluate, mpmath.mpf(t), y, p)
    return {"struct": oracle.model["name"], "samples": rows}


if __name__ == "__main__":
    print(json.dumps(samples(Path(sys.argv[1]).read_text(), *map(int, sys.argv[2:3]))))
