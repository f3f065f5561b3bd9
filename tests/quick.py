"""``pytest --quick``, which ``make check`` runs: the tests that need nothing but this Python process.

A test is left out at the moment when it turns to hardware or to another program, so a new test needs no mark
for that. Only one that is long for another reason takes ``@pytest.mark.slow``.
"""

import pytest

# Each way out of the quick selection. All simulators, EDA tools and browsers are reached through these.
EXITS = {
    "amaranth.hdl.Fragment.get": "elaborates hardware",
    "distributed.SpecCluster.__init__": "starts a cluster",
    "megamul_pdk.environment.Environment.prefix": "needs an EDA tool",
    "subprocess.Popen.__init__": "starts a program",
}


def pytest_collection_modifyitems(config, items):
    def is_long(item):
        return item.get_closest_marker("slow") or "sky130" in item.fixturenames

    config.hook.pytest_deselected(items=[item for item in items if is_long(item)])
    items[:] = [item for item in items if not is_long(item)]


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol():
    """Around a test and all of its fixtures."""
    with pytest.MonkeyPatch.context() as patch:
        for name, reason in EXITS.items():
            patch.setattr(name, lambda *_, _reason=reason, **__: pytest.skip(f"not quick: {_reason}"))
        return (yield)
