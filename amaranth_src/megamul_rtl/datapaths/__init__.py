"""The datapaths."""
