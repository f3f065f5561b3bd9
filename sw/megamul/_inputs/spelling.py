"""Messages for misspelt names."""

from collections.abc import Collection
from difflib import get_close_matches


def unknown(kind: str, name: object, known: Collection[str]) -> str:
    """Say that ``name`` is no ``kind``, and offer the nearest known name, or else all of them."""
    nearest = get_close_matches(str(name).lower(), known, n=1)
    advice = f"did you mean {nearest[0]!r}?" if nearest else f"choose from {', '.join(known)}"
    return f"unknown {kind} {name!r}; {advice}"
