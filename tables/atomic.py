"""Output that appears whole or not at all, and is no more readable than what it was made from."""

import errno
import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

_NO_ROOM = (errno.ENOSPC, errno.EFBIG, errno.EDQUOT)
_HIDDEN = ".ecmag-"


@contextmanager
def atomic_output(path: str | os.PathLike[str], *, inputs: Iterable[os.stat_result] = ()) -> Iterator[Path]:
    """Yield a temporary path, for a file or a new folder, that takes the place of `path` if all goes well."""
    path, target = Path(path), Path(path).resolve()  # write through a link, not over it
    if path.exists() and not (path.is_file() or path.is_dir()):
        with naming(path):
            yield path  # a pipe or a device, such as /dev/null, must not be replaced
        return
    with naming(path), TemporaryDirectory(".partial", _HIDDEN, target.parent) as folder:
        draft = Path(folder, path.name)
        yield draft
        if draft.is_file():
            with draft.open("rb+") as file:
                os.fsync(file.fileno())
        mode = (target if target.exists() else draft).stat().st_mode  # a private file stays private
        for status in inputs:
            if not status.st_mode & stat.S_IROTH:
                is_shared = status.st_mode & stat.S_IRGRP and status.st_gid == draft.stat().st_gid
                mode &= stat.S_IRWXU | (stat.S_IRWXG if is_shared else 0)
        draft.chmod(stat.S_IMODE(mode))
        draft.replace(target)


@contextmanager
def naming(place: str | Path) -> Iterator[None]:
    """Make an error of a full disk, or of the hidden folder, name the place that the user knows."""
    try:
        yield
    except OSError as error:
        if error.errno in _NO_ROOM or (error.errno and _HIDDEN in str(error.filename)):
            raise OSError(error.errno, os.strerror(error.errno or 0), os.fspath(place)) from error
        raise
