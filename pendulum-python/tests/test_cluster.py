"""Sweeps on executors, which have to give the very bits of a local one."""

import os
import signal
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from distributed import Client, LocalCluster
from models import DOUBLE, SHAKEN, ZIEGLER

from pendulum_dynamics import ArgumentError


def flips(**options):
    starts = np.meshgrid(np.linspace(-3, 3, 21), np.linspace(-3, 3, 17))
    vary = {"m2": np.linspace(0.5, 2, 21)}
    report = DOUBLE.replace(g=9.8).ensemble(
        starts, None, (0, 3), vary=vary, until="abs(l2.angle) - pi", extremes=["l2.y"], **options
    )
    assert 0 < report.stopped.mean() < 1
    return report.q, report.v, report.end_times, report.stopped, report.minima, report.maxima


def tongues(**options):
    grid = SHAKEN.floquet_map(("w", 1, 3), ("a", 0, 0.2), samples=15, **options)
    return grid.verdicts, grid.growth_rates, grid.multipliers


def flutter(**options):
    grid = ZIEGLER.stability_map(("k", 0, 1.5), ("p", 0, 4), samples=31, **options)
    return grid.verdicts, grid.growth_rates


def bits(arrays):
    return [array.tobytes() for array in arrays]


@pytest.fixture(scope="module")
def client():
    with LocalCluster(n_workers=2, threads_per_worker=1, dashboard_address=None) as cluster:
        with Client(cluster) as client:
            yield client


@pytest.mark.parametrize("sweep", [flips, tongues, flutter])
def test_dask_gives_the_local_bits(client, sweep):
    assert bits(sweep(executor=client)) == bits(sweep())


def test_a_worker_may_die_halfway(client):
    workers = client.run(os.getpid)

    class Fatal:
        pool, count = client.get_executor(pure=False), 0
        nthreads = staticmethod(client.nthreads)

        def submit(self, *task):
            self.count += 1
            if self.count == 15:
                os.kill(min(workers.values()), signal.SIGKILL)
            return self.pool.submit(*task)

    executor = Fatal()
    assert bits(flips(executor=executor, chunk=12)) == bits(flips())
    assert executor.count == 30
    client.wait_for_workers(2)
    assert min(workers.values()) not in client.run(os.getpid).values()


def test_only_a_few_chunks_are_in_flight():
    futures, flying = [], []

    class Counting(ThreadPoolExecutor):
        def submit(self, *task):
            futures.append(super().submit(*task))
            flying.append(sum(not future.done() for future in futures))
            return futures[-1]

    with Counting(2) as executor:
        assert bits(flips(executor=executor, chunk=7)) == bits(flips())
    assert len(futures) == 51 and max(flying) <= 4


def test_a_mistake_is_found_before_anything_is_sent():
    with pytest.raises(ArgumentError, match="m3"):
        DOUBLE.ensemble(np.ones((2, 9)), None, (0, 1), vary={"m3": 1}, executor=object())
