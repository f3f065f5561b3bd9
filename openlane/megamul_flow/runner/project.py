"""What the steps read from a project's settings."""

from pathlib import Path
from typing import Any

from librelane.state import DesignFormat

SRAM_PREFIX = "megamul_sram_"

FIGURES = DesignFormat("timing_figures", "tsv", "Timing figures of one corner", multiple=True)
FIGURES.register()
FEEDS = DesignFormat("supply_feeds", "json", "Where a level draws current from its supply ports")
FEEDS.register()


def project_folder(config: Any) -> Path:
    return Path(config["PNR_SDC_FILE"]).parent


def tiles(config: Any) -> list[str]:
    """Every macro but an SRAM is taken for a tile."""
    return [name for name in config["MACROS"] or {} if not name.startswith(SRAM_PREFIX)]


def macro_files(config: Any) -> dict[str, Path]:
    """The GDS of each kind of macro."""
    return {name: Path(macro.gds[0]) for name, macro in (config["MACROS"] or {}).items()}
