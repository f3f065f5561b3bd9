"""Builds the flow's own programs, once. Each has a folder of C++ here."""

from pathlib import Path

from megamul_pdk import cache, tools

NAMES = ("router", "wire_sets")

_OPTIONS = ["-std=c++20", "-O3"]


def path(name: str) -> Path:
    sources = Path(__file__).with_name(name)

    def build(folder: Path) -> None:
        tools.compiler().run(*_OPTIONS, sources / "main.cpp", "-o", folder / name)

    key = cache.digest(sorted(sources.iterdir()), _OPTIONS, tools.VERILATOR.environment.key)
    return cache.entry(name, key, build) / name
