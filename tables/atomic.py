"""Output that appears whole or not at all."""

import errno
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from ecmag.errors import ECMAGError


@contextmanager
def atomic_output(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a temporary path, for a file or a new folder, that takes the place of `path` if all goes well."""
    path = Path(path)
    if path.exists() and not (path.is_file() or path.is_dir()):
        yield path  # a pipe or a device, such as /dev/null, must not be replaced
        return
    target = path.resolve()  # write through a link, not over it
    if not target.parent.is_dir():
        raise ECMAGError(f"Cannot write {path}: there is no folder {path.parent}. Create it first.")
    with TemporaryDirectory(dir=target.parent, prefix=".ecmag-", suffix=".partial") as folder:
        draft = Path(folder, path.name)
        try:
            yield draft
        except OSError as error:
            if error.errno in (errno.ENOSPC, errno.EFBIG):
                error.filename = os.fspath(path)
            raise
        if draft.is_file():
            with draft.open("rb+") as file:
                os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, draft)  # a private file stays private
        draft.replace(target)
