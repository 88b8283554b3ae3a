#!/usr/bin/env python3
"""Times the branches of Beck's damped column beside AUTO-07p, which is given our emitted C.

Needs Debian's auto-07p and gfortran. Prints two tables of docs/performance.md.
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from commands import build_driver, cargo, run_driver

HIGHEST_LOAD = 20.0

DRIVER = """
#include "model.h"
#include "auto_f2c.h"
int func(integer n, const doublereal *y, const integer *free, const doublereal *p,
         integer jacobian, doublereal *rate, doublereal *by_y, doublereal *by_p) {
    study_rhs(p, 0, y, rate);
    return 0;
}
int stpnt(integer n, doublereal t, doublereal *y, doublereal *p) {
    p[0] = 0;
    for (int i = 0; i < n; i++) y[i] = 0;
    return 0;
}
int pvls() { return 0; }
int bcnd() { return 0; }
int icnd() { return 0; }
int fopt() { return 0; }
"""

# Steps of at most 1/50 of the range, as ours are.
SETTINGS = f"""ILP=1, NTST=20, NCOL=4, IAD=3, ISP=2, ISW=1, NMX=2000, NPR=5000, MXBF=0, IID=0
ITMX=12, ITNW=7, NWTN=3, JAC=0, EPSL=1e-9, EPSU=1e-9, EPSS=1e-7, IADS=1, NPAR=11, THL={{11:0.0}}
DS=0.05, DSMIN=1e-7, DSMAX={HIGHEST_LOAD / 50}, UZSTOP={{1:{HIGHEST_LOAD}}}
"""


class Job(NamedTuple):
    name: str
    start: str  # AUTO's settings for it
    compared: tuple[int, ...]
    longest: int  # which only we run
    agreement: float


JOBS = (
    Job("equilibria", "IPS=1, IRS=0, ICP=[1]", (10, 20, 40), 256, 1e-4),
    Job("cycles", "IPS=2, IRS=2, ICP=[1,11]", (2, 5, 10, 20), 40, 1e-6),
)


class Branch(NamedTuple):
    seconds: float
    points: int
    value: float  # the load at the Hopf point, or the last cycle's period
    megabytes: float = 0.0

    def __str__(self) -> str:
        return f"{self.seconds * 1e3:.1f} ({self.points})"


def column(links: int) -> str:
    rod = "length: h, mass: h, com: h/2, inertia: h^3/12"
    return f"""struct Study; const n = {links}; params: {{ p: 0 }}; gravity: 0; zero: up;
    let h = 1/n;
    root: l1 {{ {rod}, spring: 2*n, damper: 0.02*n }};
    chain: [l[2..=n] {{ {rod}, spring: n, damper: 0.01*n }}];
    follower: {{ on: l[n], force: p }};"""


def ours(job: Job, links: int) -> Branch:
    seconds, points, value, megabytes = cargo("benchmarks", "columns", job.name, str(links)).split()
    return Branch(float(seconds), int(points), float(value), float(megabytes))


def build_auto(links: int, folder: Path) -> None:
    installed = subprocess.check_output(["dpkg", "--listfiles", "auto-07p"], text=True).split()
    libraries = [path for end in (".o", "libauto_c.a") for path in installed if path.endswith(end)]
    build_driver(folder, column(links), DRIVER, "gfortran", *libraries, "-fopenmp")


def auto(job: Job, links: int, folder: Path) -> Branch:
    (folder / "fort.2").write_text(f"{SETTINGS}NDIM={2 * links}, {job.start}\n")
    seconds, _ = run_driver(folder)
    lines = (folder / "fort.7").read_text().splitlines()
    rows = [row for row in map(str.split, lines) if row[0] != "0"]
    hopf_loads = (row[4] for row in rows if row[2] == "3")
    value = rows[-1][-1] if job.name == "cycles" else next(hopf_loads)
    return Branch(seconds, len(rows), float(value))


def compare(job: Job, links: int, rounds: int) -> str:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        build_auto(links, folder)
        # The cycles start from the Hopf point in this file.
        auto(JOBS[0], links, folder)
        (folder / "fort.8").replace(folder / "fort.3")
        pairs = [(auto(job, links, folder), ours(job, links)) for _ in range(rounds)]
    rival, own = min(pair[0] for pair in pairs), min(pair[1] for pair in pairs)
    gap = abs(rival.value - own.value)
    if gap > job.agreement:
        sys.exit(f"{job.name} of {links} links: AUTO has {rival.value}, and we have {own.value}")
    ratio = rival.seconds / own.seconds
    return f"| {links} | {rival} | {own} | {ratio:.2f}× | {gap:.0e} | {own.megabytes:.0f} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--only", choices=[job.name for job in JOBS])
    arguments = parser.parse_args()
    for job in JOBS:
        if arguments.only not in (None, job.name):
            continue
        print(f"\n{job.name}\n")
        print("| Links | AUTO-07p, ms (points) | Ours | Ratio | Difference | Our memory, MB |")
        print("| --- " * 6 + "|")
        for links in job.compared:
            print(compare(job, links, arguments.rounds), flush=True)
        longest = ours(job, job.longest)
        print(f"| {job.longest} | | {longest} | | | {longest.megabytes:.0f} |", flush=True)


if __name__ == "__main__":
    main()
