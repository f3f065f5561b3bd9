"""ChipFoundry's front-end, back-end and off-grid decks on a macro."""

import re
from typing import NamedTuple

from megamul_pdk import precheck
from megamul_pdk.precheck import Finding

from ..views import Views

_SLIVER_RULE, _WIDEST_SLIVER_UM = "MR_mcon.CON.10", 0.036
# A finding is given in the cell itself, or in the array where two of them meet.
_BIT_CELLS = re.compile(r"__openram_dp_cell|_(bitcell_array|replica_column|dummy_array)(_\d+)?$")


class MacroFindings(NamedTuple):
    """``slivers`` are where the foundry's own bit cells leave the rim of a contact bare."""

    errors: list[Finding]
    slivers: list[Finding]


def check(views: Views, *, threads: int = 1) -> MacroFindings:
    found = precheck.findings(views.gds, views.macro.name, threads=threads)
    return MacroFindings([each for each in found if not is_sliver(each)], list(filter(is_sliver, found)))


def is_sliver(finding: Finding) -> bool:
    left, bottom, right, top = finding.box
    narrow = min(right - left, top - bottom) < _WIDEST_SLIVER_UM
    return finding.rule == _SLIVER_RULE and narrow and bool(_BIT_CELLS.search(finding.cell))
