"""Long calls, beside Python's own threads, signals and processes."""

import multiprocessing
import signal
import threading

import numpy as np
import pytest
from models import DOUBLE, SINGLE, ZIEGLER

MANY = 10**15
ENDLESS = [
    lambda: DOUBLE.lyapunov([2, 1], None, (0, 1e9), max_steps=MANY),
    lambda: DOUBLE.simulate([2, 1], None, (0, 1e9), max_steps=MANY),
    lambda: DOUBLE.ensemble(np.ones((2, 64)), None, (0, 1e9), max_steps=MANY),
    lambda: ZIEGLER.stability_map(("b", 0, 1), ("p", 0, 3), samples=2000),
]


@pytest.mark.parametrize("call", ENDLESS)
def test_ctrl_c_stops_a_call(call):
    # The timer's thread runs only if the call has released the GIL.
    threading.Timer(0.2, signal.raise_signal, [signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        call()
    assert SINGLE.simulate(0.0, 0.0, (0, 1)).t[-1] == 1


def swings():
    return DOUBLE.ensemble(np.linspace([0, 0], [1, 2], 500).T, None, (0, 1)).q


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_process_does_without_the_parents_threads():
    here = swings()
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert np.array_equal(pool.apply_async(swings).get(60), here)
