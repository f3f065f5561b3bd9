"""DRC and LVS of the final GDS. The steps report metrics; the verdict is the caller's."""
