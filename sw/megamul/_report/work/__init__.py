"""Runs a workload on the model back end, and sums up what the chip did."""
