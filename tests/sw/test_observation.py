from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from megamul import Coprocessor
from megamul._chip.observation import observe


def test_a_chip_from_any_thread_is_the_chosen_one_and_is_traced():
    with observe(lambda own: replace(own, lanes=2)) as opened, ThreadPoolExecutor(1) as pool:
        chip = pool.submit(Coprocessor, "mini", backend="rtl").result()
    assert chip.mulmod(3**90, 5**70, 7**50) == 3**90 * 5**70 % 7**50
    ((device, trace),) = opened
    assert (chip.backend, chip.config.lanes, device.config.lanes) == ("model", 2, 2)
    assert sum(entry.counters.cycles for entry in trace) == chip.cycles > 0


def test_what_is_refused_unobserved_is_refused_and_the_observer_then_leaves():
    with pytest.raises(ValueError, match="unknown back end 'rlt'"), observe(lambda own: own) as opened:
        Coprocessor("mini", backend="rlt")
    assert (opened, Coprocessor("mini").backend) == ([], "rtl")
