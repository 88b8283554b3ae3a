#!/usr/bin/env python3
"""Times the fall of a stiff rope beside CVODE, which is given our emitted C.

Needs Debian's libsundials-dev. Prints a table of docs/performance.md.
"""

import argparse
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from commands import build_driver, cargo, run_driver
from compare import at_least_as_accurate

LINKS = (20, 100, 256)
RIVAL_TOLERANCES = (1e-6, 1e-9)
OUR_TOLERANCES = [float(f"{m}e-{e}") for e in range(9, 1, -1) for m in (1, 3)]
# The errors are measured from our run at this tolerance, which CVODE's best must confirm.
REFERENCE_TOLERANCE = 1e-12
AGREEMENT = 1e-5

DRIVER = """
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <cvode/cvode.h>
#include <nvector/nvector_serial.h>
#include <sunlinsol/sunlinsol_dense.h>
#include "model.h"
enum { N = STUDY_COORDINATES };
static double p[STUDY_PARAMETERS];
static int rate(double t, N_Vector y, N_Vector out, void *data) {
    study_rhs(p, t, N_VGetArrayPointer(y), N_VGetArrayPointer(out));
    return 0;
}
int main(int count, char **arguments) {
    double t, tolerance = atof(arguments[1]);
    SUNContext context;
    SUNContext_Create(NULL, &context);
    study_default_parameters(p);
    N_Vector y = N_VNew_Serial(2 * N, context);
    for (int i = 0; i < 2 * N; i++) NV_Ith_S(y, i) = i < N;
    void *solver = CVodeCreate(CV_BDF, context);
    SUNMatrix matrix = SUNDenseMatrix(2 * N, 2 * N, context);
    CVodeInit(solver, rate, 0, y);
    CVodeSStolerances(solver, tolerance, tolerance);
    CVodeSetLinearSolver(solver, SUNLinSol_Dense(y, matrix, context), matrix);
    CVodeSetMaxNumSteps(solver, 10000000);
    clock_t start = clock();
    if (CVode(solver, 1, y, &t, CV_NORMAL) < 0) return 1;
    printf("%g", (double)(clock() - start) / CLOCKS_PER_SEC);
    for (int i = 0; i < 2 * N; i++) printf(" %.17g", NV_Ith_S(y, i));
}
"""


class Fall(NamedTuple):
    seconds: float
    tolerance: float
    state: list[float]
    megabytes: float = 0.0

    def error(self, reference: "Fall") -> float:
        return max(abs(a - b) for a, b in zip(self.state, reference.state, strict=True))


def rope(links: int) -> str:
    rod = "length: h, mass: h, com: h/2, inertia: h^3/12, spring: 0.01*n, damper: 0.001*n"
    return f"struct Study; const n = {links}; let h = 1/n; chain: [l[1..=n] {{ {rod} }}];"


def ours(links: int, tolerance: float) -> Fall:
    printed = cargo("benchmarks", "stiff", str(links), str(tolerance))
    seconds, megabytes, *state = map(float, printed.split())
    return Fall(seconds, tolerance, state, megabytes)


def cvode(folder: Path, tolerance: float) -> Fall:
    seconds, *state = map(float, run_driver(folder, str(tolerance))[1].split())
    return Fall(seconds, tolerance, state)


def compare(links: int, rounds: int, folder: Path) -> None:
    build_driver(folder, rope(links), DRIVER, "gcc", "-lsundials_cvode", "-lm")
    reference = ours(links, REFERENCE_TOLERANCE)
    sweep = [
        {"tol": tolerance, "state_error": ours(links, tolerance).error(reference)}
        for tolerance in OUR_TOLERANCES
    ]
    for tolerance in RIVAL_TOLERANCES:
        rival = min(cvode(folder, tolerance) for _ in range(rounds))
        error = rival.error(reference)
        if tolerance == min(RIVAL_TOLERANCES) and error > AGREEMENT:
            sys.exit(f"{links} links: CVODE ends {error:.0e} from us")
        match = at_least_as_accurate(sweep, error)
        own = min(ours(links, match["tol"]) for _ in range(rounds))
        times = [f"{run.seconds * 1e3:.1f} ({run.error(reference):.0e})" for run in (rival, own)]
        ratio, memory = f"{rival.seconds / own.seconds:.1f}×", f"{own.megabytes:.0f}"
        cells = links, f"{tolerance:.0e}", *times, f"{own.tolerance:.0e}", ratio, memory
        print("|", " | ".join(map(str, cells)), "|", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--links", type=int, nargs="+", choices=LINKS, default=LINKS)
    arguments = parser.parse_args()
    print("| Links | CVODE's tolerance | Its ms (error) | Ours | Our tolerance | Ratio | Our MB |")
    print("| --- " * 7 + "|")
    for links in arguments.links:
        with tempfile.TemporaryDirectory() as folder:
            compare(links, arguments.rounds, Path(folder))


if __name__ == "__main__":
    main()
