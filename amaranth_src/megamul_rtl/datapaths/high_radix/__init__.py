"""A transform in two passes over the cache, with transfers behind them. See docs/design/high-radix.md."""
