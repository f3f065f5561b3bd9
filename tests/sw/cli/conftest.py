import json
from dataclasses import dataclass

import pytest

from megamul._cli import run


@dataclass
class Result:
    status: int
    raw: bytes
    err: str

    @property
    def out(self):
        assert self.status == 0, self.err
        return self.raw.decode()

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def refusal(self):
        """The one line that a failure must be."""
        assert self.status != 0
        assert self.raw == b""
        (line,) = self.err.splitlines()
        assert line.startswith("megamul: ")
        assert "internal error" not in line
        return line.removeprefix("megamul: ")


@pytest.fixture
def megamul(tmp_path, monkeypatch, capsysbinary):
    """Runs a command line in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("MEGAMUL_TRACEBACK", raising=False)

    def invoke(line, *more):
        status = run([*line.split(), *map(str, more)])
        captured = capsysbinary.readouterr()
        return Result(status, captured.out, captured.err.decode())

    return invoke
