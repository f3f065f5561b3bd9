"""The versioned TOML files that users write."""

import tomllib
from pathlib import Path
from typing import Any

_MAX_FILE_BYTES = 1 << 20


def read(file: Path, kind: str, newest_version: int) -> dict[str, Any]:
    """The file's keys but ``version``, which is 1 if left out. The caller names the file in any error."""
    with file.open("rb") as stream:
        data = stream.read(_MAX_FILE_BYTES + 1)
    if len(data) > _MAX_FILE_BYTES:
        raise ValueError(f"{kind} holds at most 1 MiB")
    if not data.strip():
        raise ValueError("the file is empty")
    try:
        keys = tomllib.loads(data.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise ValueError("not UTF-8 text; save it as UTF-8") from None
    except ValueError as error:
        raise ValueError(f"not valid TOML: {error}") from None

    version = keys.pop("version", 1)
    if type(version) is not int:
        raise ValueError(f"version must be a whole number, not {version!r}")
    if not 1 <= version <= newest_version:
        raise ValueError(f"this release reads version {newest_version} of the format, not {version!r}")
    return keys
