"""Steps that come round again after a repair."""

from typing import Any

REPAIRS = "megamul__repair__count"
"""The metric that says how much the last repair changed."""

DRC_REPORT = "megamul__drc__report"
"""The one that names the last file of findings."""


def after_repair(kind: Any) -> Any:
    """The same step once more, which does nothing if nothing needed repair."""

    def run(self: Any, state_in: Any, **kwargs: Any) -> Any:
        return kind.run(self, state_in, **kwargs) if state_in.metrics[REPAIRS] else ({}, {})

    return type(kind.__name__, (kind,), {"__module__": __name__, "run": run, "name": f"{kind.name}, Again"})
