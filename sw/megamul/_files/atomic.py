"""Output that appears whole or not at all."""

import errno
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from megamul._files.secret_keys import protect


@contextmanager
def output_file(path: Path, *, mode: int = 0o666, overwrite: bool = False) -> Iterator[Path]:
    """Yield an empty draft with the same suffix, which replaces ``path`` if the block succeeds.

    Enter it before long work: a place that cannot be written is refused at once. ``mode`` limits the
    permissions, as does that of a file that is replaced. A secret key is replaced only with ``overwrite``.
    """
    if path.is_dir():
        raise _error(errno.EISDIR, path)
    if path.exists() and not path.is_file():  # a device or a pipe cannot be replaced
        yield path
        return
    target = path.resolve()
    if target.exists():
        if not os.access(target, os.W_OK):
            raise _error(errno.EACCES, path)
        mode &= target.stat().st_mode
    if not overwrite:
        protect(path)
    draft = target.with_name(_draft_name() + path.suffix)
    try:
        try:
            draft.touch(mode, exist_ok=False)
        except OSError as error:
            raise OSError(error.errno, error.strerror, str(path)) from None
        yield draft
        if not overwrite:
            protect(path)  # the work may have taken minutes
        draft.replace(target)
    finally:
        if draft.exists():
            draft.unlink()


@contextmanager
def output_folder(path: Path) -> Iterator[Path]:
    """Yield an empty draft folder, whose files move into ``path`` if the block succeeds.

    They replace files of the same names, but no secret key. Whatever else is in ``path`` stays.
    """
    target = path.resolve()
    nearest = next(folder for folder in (target, *target.parents) if folder.exists())
    draft = nearest / _draft_name()  # on the target's file system, so that moving is renaming
    try:
        try:
            draft.mkdir()
        except OSError as error:
            raise OSError(error.errno, error.strerror, str(path)) from None
        yield draft
        names = [file.relative_to(draft) for file in sorted(draft.rglob("*")) if file.is_file()]
        for name in names:
            if (target / name).is_dir():
                raise _error(errno.EISDIR, path / name)
            protect(path / name)
            (target / name).parent.mkdir(parents=True, exist_ok=True)
        for name in names:
            (draft / name).replace(target / name)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _draft_name() -> str:
    return f".megamul-{secrets.token_hex(6)}"


def _error(number: int, path: Path) -> OSError:
    return OSError(number, os.strerror(number), str(path))
