"""Fetching a checkpoint from the Hugging Face Hub."""

import sys
from pathlib import Path
from typing import Any

from huggingface_hub import snapshot_download
from huggingface_hub.errors import (
    HFValidationError,
    LocalEntryNotFoundError,
    RepositoryNotFoundError,
    RevisionNotFoundError,
)
from huggingface_hub.utils import tqdm

from ecmag.errors import ECMAGError


def download(repo_id: str, patterns: list[str], revision: str | None = None) -> Path:
    """The cache's folder for a Hub repo, with the files that match fetched if the Hub can be reached."""
    try:
        return Path(snapshot_download(repo_id, revision=revision, allow_patterns=patterns, tqdm_class=_LongDownloadBar))
    except HFValidationError as error:
        raise ECMAGError(f"There is no folder {repo_id}, and it cannot be a Hub id. {error}") from error
    except RevisionNotFoundError as error:
        raise ECMAGError(f"{repo_id} has no revision {revision!r}. Name a branch, a tag or a commit.") from error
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
