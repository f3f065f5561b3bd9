"""The wheel is complete: installed outside the checkout, it generates, builds and runs the RTL."""

import json
import os
import subprocess
import sys
import sysconfig
import venv
import zipfile
from pathlib import Path

import pytest

from megamul_pdk import cache, tools

CHECKOUT = Path(__file__).parents[2]
PACKAGES = sorted(marker.parent for marker in CHECKOUT.glob("*/megamul*/__init__.py"))


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    run(sys.executable, "-m", "hatchling", "build", "--target=wheel", "--directory", folder, cwd=CHECKOUT)
    (built,) = folder.glob("*.whl")
    return built


def test_the_wheel_holds_every_file_of_the_six_packages(wheel):
    assert len(PACKAGES) == 6
    sources = {
        file.relative_to(package.parent).as_posix()
        for package in PACKAGES
        for file in package.rglob("*")
        if file.is_file() and "__pycache__" not in file.parts
    }
    assert sources - set(zipfile.ZipFile(wheel).namelist()) == set()


def test_it_multiplies_on_rtl_outside_the_checkout(wheel, tmp_path):
    home = tmp_path / "a fresh environment"
    venv.create(home, symlinks=True)
    python = home / "bin" / "python"
    variables = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}
    run(sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", "--no-index", wheel)

    # Borrow the dependencies. Python reads no .pth file in a borrowed folder, so the checkout stays out.
    (site,) = home.glob("lib/python*/site-packages")
    (site / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    for package in PACKAGES:
        script = f"import importlib.util as u; print(u.find_spec('{package.name}').origin)"
        assert Path(run(python, "-c", script, cwd=tmp_path, env=variables).strip()).is_relative_to(site)

    # Borrow Verilator too, but no Verilog and no simulator.
    tools.VERILATOR.path()
    (tmp_path / "cache").mkdir()
    (tmp_path / "cache" / "tools").symlink_to(cache.root() / "tools")
    variables["MEGAMUL_CACHE"] = str(tmp_path / "cache")

    a, b = 3**2000, -(5**1500)
    arguments = ["multiply", str(a), str(b), "--preset=mini", "--json"]
    result = json.loads(run(home / "bin" / "megamul", *arguments, cwd=tmp_path, env=variables))
    assert (result["backend"], int(result["product"])) == ("rtl", a * b)
