"""Output that appears whole or not at all, and is no more readable than what it was made from."""

import errno
import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from ecmag.errors import ECMAGError

_NO_ROOM = (errno.ENOSPC, errno.EFBIG, errno.EDQUOT)


@contextmanager
def atomic_output(path: str | os.PathLike[str], *, inputs: Iterable[os.stat_result] = ()) -> Iterator[Path]:
    """Yield a temporary path, for a file or a new folder, that takes the place of `path` if all goes well."""
    path = Path(path)
    if path.exists() and not (path.is_file() or path.is_dir()):
        with naming(path):
            yield path  # a pipe or a device, such as /dev/null, must not be replaced
        return
    target = path.resolve()  # write through a link, not over it
    if not target.parent.is_dir():
        raise ECMAGError(f"Cannot write {path}: there is no folder {path.parent}. Create it first.")
    try:
        hidden = TemporaryDirectory(dir=target.parent, prefix=".ecmag-", suffix=".partial")
    except OSError as error:
        raise OSError(error.errno, error.strerror, os.fspath(path)) from error
    with hidden as folder, naming(path):
        draft = Path(folder, path.name)
        yield draft
        if draft.is_file():
            with draft.open("rb+") as file:
                os.fsync(file.fileno())
        mode = (target if target.exists() else draft).stat().st_mode  # a private file stays private
        for status in inputs:
            mode &= _allowed_by(status, draft.stat().st_gid)
        draft.chmod(stat.S_IMODE(mode))
        draft.replace(target)


@contextmanager
def naming(place: str | Path) -> Iterator[None]:
    """Make a full disk's error name the place that the user knows."""
    try:
        yield
    except OSError as error:
        if error.errno in _NO_ROOM:
            raise OSError(error.errno, os.strerror(error.errno), os.fspath(place)) from error
        raise


def _allowed_by(status: os.stat_result, group: int) -> int:
    """The permissions that show an output to nobody who cannot read this input."""
    is_public = status.st_mode & stat.S_IROTH
    is_shared = status.st_mode & stat.S_IRGRP and status.st_gid == group
    return stat.S_IRWXU | (stat.S_IRWXG if is_public or is_shared else 0) | (stat.S_IRWXO if is_public else 0)
