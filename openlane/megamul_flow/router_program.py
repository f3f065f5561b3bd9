"""Builds the router in ``router/``, once."""

from pathlib import Path

from megamul_pdk import cache, tools

_SOURCES = Path(__file__).with_name("router")
_OPTIONS = ["-std=c++20", "-O3"]


def path() -> Path:
    def build(folder: Path) -> None:
        tools.compiler().run(*_OPTIONS, _SOURCES / "main.cpp", "-o", folder / "router")

    key = cache.digest(sorted(_SOURCES.iterdir()), _OPTIONS, tools.VERILATOR.environment.key)
    return cache.entry("router", key, build) / "router"
