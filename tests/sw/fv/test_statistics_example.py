import runpy
import statistics
from pathlib import Path

import pytest


@pytest.mark.slow
def test_the_example(capsys):
    example = runpy.run_path(str(Path(__file__).parents[3] / "examples" / "private_statistics.py"))
    lines = capsys.readouterr().out.splitlines()
    for line, column in zip(lines, (example["ages"], example["pressures"]), strict=False):
        assert line.endswith(
            f"mean {statistics.mean(column):.2f}, variance {statistics.pvariance(column):.2f}"
        )
    assert lines[2].startswith("correlation 0.6736; ")
