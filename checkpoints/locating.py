"""From a model's name to the folder that holds it."""

import re
import sys
from os import PathLike, fspath
from pathlib import Path
from typing import Any

from huggingface_hub import snapshot_download
from huggingface_hub.errors import LocalEntryNotFoundError, RepositoryNotFoundError
from huggingface_hub.utils import tqdm

from ecmag.checkpoints.bundled import BUNDLED_MODELS, is_bundled, model_path
from ecmag.errors import ECMAGError

HUB_ID = re.compile(r"\w[\w.-]*/\w[\w.-]*", re.ASCII)
CHOICES = f"Expected {', '.join(BUNDLED_MODELS)}, a checkpoint's folder, or a Hub id such as owner/name."


def local_folder(name: str | PathLike[str]) -> Path | None:
    """The folder that a bundled name or a path stands for, or None for what can only be a Hub id."""
    name = fspath(name)
    folder = Path(name).expanduser()
    if is_bundled(name):
        bundled = Path(model_path(name))
        if (folder / "config.json").is_file() and folder.resolve() != bundled.resolve():
            raise ECMAGError(
                f"{name!r} is both a bundled model and a checkpoint in this folder. "
                f"Give {folder.resolve()} for yours, or {bundled} for the bundled one."
            )
        return bundled
    if name and folder.is_dir():
        return folder
    if folder.is_file():
        raise ECMAGError(f"{name} is a file. {CHOICES}")
    if not HUB_ID.fullmatch(name):
        raise ECMAGError(f"There is no model or folder named {name!r}. {CHOICES}")
    return None


def download(repo_id: str, patterns: list[str]) -> Path:
    """The cache's folder for a Hub repo, with the files that match fetched if the Hub can be reached."""
    try:
        return Path(snapshot_download(repo_id, allow_patterns=patterns, tqdm_class=_LongDownloadBar))
    except RepositoryNotFoundError as error:
        raise ECMAGError(
            f"There is no folder {repo_id}, and the Hub shows no such model. "
            "Check the spelling; for a private or gated model, run: hf auth login"
        ) from error
    except LocalEntryNotFoundError as error:
        raise ECMAGError(
            f"There is no folder {repo_id}, no whole model of that name in the cache, and the Hub cannot be reached. "
            "Check the spelling, the connection and HF_HUB_OFFLINE."
        ) from error


class _LongDownloadBar(tqdm):
    """Shows only on a terminal, and only once there is something to wait for."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        hidden = kwargs.get("disable") or not sys.stderr.isatty()
        super().__init__(*args, **{**kwargs, "disable": hidden, "delay": 3, "leave": False})
