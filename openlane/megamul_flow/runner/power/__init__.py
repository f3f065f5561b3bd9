"""Power connection and IR drop."""
