"""One chip among threads, forked children, copies and interrupts: right results, and an unharmed owner."""

import copy
import multiprocessing
import pickle
import random
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from megamul import Coprocessor
from megamul.karatsuba import Accelerator

A, B, D = 3**700, 7**400, 11**300


def multiplies(chip, seed=0):
    """Whether a call with operands of its own is right."""
    choices = random.Random(seed)
    if isinstance(chip, Accelerator):
        key = [choices.getrandbits(8) for _ in range(4)]
        return chip.multiply(key, [[0, 1, 0, 0]]) == [[0, *key, 0, 0]]
    a, b = choices.getrandbits(900), choices.getrandbits(900)
    return chip.multiply(a, b) == a * b


class Hook:
    """A ``progress`` that does something at its next call."""

    action = None

    def __call__(self, cycles):
        action, self.action = self.action, None
        if action:
            action()


@pytest.fixture
def hook():
    return Hook()


@pytest.fixture
def ctrl_c():
    """Sends the signal. A suite that runs as a background job inherits a handler that ignores it."""
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield lambda: signal.raise_signal(signal.SIGINT)
    signal.signal(signal.SIGINT, handler)


@pytest.fixture(params=["model", "rtl", "accelerator model", "accelerator rtl"])
def chip(request, hook):
    *kind, backend = request.param.split()
    options = {"backend": backend, "progress": hook}
    sizes = {"hardware_levels": 1, "host_levels": 3, "leaf": 2}
    with Accelerator(**sizes, **options) if kind else Coprocessor("mini", **options) as chip:
        assert multiplies(chip)
        yield chip


def in_child(function):
    child = multiprocessing.get_context("fork").Process(target=lambda: exit(0 if function() else 1))
    child.start()
    child.join(120)
    child.kill()
    return child.exitcode == 0


def test_threads_take_turns(chip):
    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(multiplies, [chip] * 40, range(40)))


def test_a_forked_child_has_a_chip_of_its_own(chip):
    before = chip.cycles

    def work():
        with chip:
            return multiplies(chip, 1) and chip.cycles > before

    assert in_child(work)
    assert chip.cycles == before
    assert multiplies(chip, 2)


def test_a_fork_while_another_thread_is_in_a_call(chip, hook):
    inside, forked = threading.Event(), threading.Event()
    hook.action = lambda: (inside.set(), forked.wait(120))
    with ThreadPoolExecutor(1) as pool:
        call = pool.submit(multiplies, chip, 1)
        inside.wait(120)
        child_is_right = in_child(lambda: multiplies(chip, 2))
        forked.set()
        assert child_is_right and call.result()


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda chip: pickle.loads(pickle.dumps(chip))])
def test_a_copy_is_a_chip_of_its_own(chip, duplicate):
    before = chip.counters
    with duplicate(chip) as other:
        assert other.counters == before
        assert multiplies(other)
    assert (chip.counters, other.counters) == (before, before + before)
    assert multiplies(chip)


def test_a_copy_does_its_modular_products_itself():
    with Coprocessor("mini", backend="model") as chip:
        chip.mulmod(A, B, D)
        before, other = chip.cycles, copy.deepcopy(chip)
        assert other.mulmod(A, B, D) == A * B % D
        assert chip.cycles == before < other.cycles


def test_ctrl_c_costs_only_its_call(chip, hook, ctrl_c):
    before = chip.cycles
    hook.action = ctrl_c
    with pytest.raises(KeyboardInterrupt):
        multiplies(chip, 1)
    assert multiplies(chip)
    assert chip.cycles >= 2 * before


def test_an_interrupt_at_any_moment_leaves_the_chip_right(chip, monkeypatch):
    # Python drops an interrupt that lands in a finaliser, so that one is sent again.
    monkeypatch.setattr("sys.unraisablehook", lambda dropped: signal.setitimer(signal.ITIMER_REAL, 1e-3))
    handler = signal.signal(signal.SIGALRM, signal.default_int_handler)
    try:
        for moment in range(1, 12):
            with pytest.raises(KeyboardInterrupt):
                signal.setitimer(signal.ITIMER_REAL, moment * 3e-4)
                for seed in range(10_000):
                    assert multiplies(chip, seed)
            assert multiplies(chip)
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, handler)


def test_progress_cannot_start_another_call(chip, hook):
    hook.action = lambda: multiplies(chip, 2)
    with pytest.raises(RuntimeError, match="in the middle of a call"):
        multiplies(chip, 1)
    assert multiplies(chip)


def test_a_waveform_outlasts_an_interrupt(tmp_path, hook, ctrl_c):
    waveform = tmp_path / "chip.vcd"
    with Coprocessor("mini", waveform=waveform, progress=hook) as chip:
        hook.action = ctrl_c
        with pytest.raises(KeyboardInterrupt):
            multiplies(chip)
        recorded = waveform.read_bytes()
        with pytest.warns(RuntimeWarning, match="chip.vcd ends where a call was cut short"):
            assert multiplies(chip)
    assert b"$enddefinitions" in recorded and waveform.read_bytes() == recorded
