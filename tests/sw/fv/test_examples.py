import re
import runpy
import statistics
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[3] / "examples"


@pytest.mark.slow
def test_private_statistics(capsys):
    example = runpy.run_path(str(EXAMPLES / "private_statistics.py"))
    lines = capsys.readouterr().out.splitlines()
    for line, column in zip(lines, (example["ages"], example["pressures"]), strict=False):
        assert line.endswith(
            f"mean {statistics.mean(column):.2f}, variance {statistics.pvariance(column):.2f}"
        )
    assert lines[2].startswith("correlation 0.6736; ")


def run_shortened(name, setting):
    source, count = re.subn(*setting, (EXAMPLES / name).read_text(encoding="utf-8"))
    assert count == 1
    exec(compile(source, name, "exec"), {})


@pytest.mark.slow
@pytest.mark.filterwarnings("error::megamul.fv.NoiseWarning")
def test_encrypted_inference(capsys):
    """It holds each score against the same integers in the clear, and against SEAL's."""
    run_shortened("encrypted_inference.py", ("= 1400, 5", "= 1400, 1"))
    out = capsys.readouterr().out
    assert float(re.search(r"reads ([\d.]+)%", out)[1]) > 95
    assert out.count("read [2], written [2]; each score exact") == 2


@pytest.mark.slow
def test_each_operation_beside_seal(capsys):
    run_shortened("fv_beside_seal.py", ("ROUNDS = 9", "ROUNDS = 1"))
    manual = (EXAMPLES.parent / "docs" / "reference" / "fv.md").read_text(encoding="utf-8")
    (row,) = (line for line in manual.splitlines() if line.startswith("| `seal-16384` | 2,"))
    cycles = re.findall(r"([\d,]+) cycles", capsys.readouterr().out)
    assert len(cycles) == 5 and all(f" {each} " in row for each in cycles)
