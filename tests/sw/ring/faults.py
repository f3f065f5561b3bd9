import numpy as np

from megamul._ring import plans


def spoil_reciprocals(monkeypatch, config):
    """From now on such a chip's multipliers get 0 as their reciprocal, and so reduce wrongly."""
    exchange = plans.RingPlan._exchange

    def spoiled(plan, device, run, memory):
        for number in run.numbers if device.config == config else ():
            words = memory[number]
            is_modulus = len(words) > 3 and words[0] > 1 and words[2] == 62 - int(words[0]).bit_length()
            if is_modulus and plan._memory[number] is not None:
                memory[number] = np.where(np.arange(len(words)) == 1, np.uint64(0), words)
        exchange(plan, device, run, memory)

    monkeypatch.setattr(plans.RingPlan, "_exchange", spoiled)
