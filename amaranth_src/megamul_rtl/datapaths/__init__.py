"""The datapaths. Each is one folder, and offers the rest of megamul one descriptor."""

import pkgutil
from functools import lru_cache

from megamul_rtl.config import ChipConfig
from megamul_rtl.datapaths.descriptor import Datapath


@lru_cache(maxsize=256)
def datapath_of(config: ChipConfig) -> Datapath:
    datapath: Datapath = pkgutil.resolve_name(f"{__name__}.{config.datapath}.descriptor:DESCRIPTOR")(config)
    return datapath
