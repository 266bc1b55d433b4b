"""From a model's name to the folder that holds it."""

import os
import re
from importlib.util import find_spec
from os import PathLike, fspath
from pathlib import Path

from ecmag.checkpoints.bundled import BUNDLED_MODELS, LARGE, MODELS, is_bundled, model_path
from ecmag.checkpoints.files import CHECKPOINT_FILES, CONFIG, read_settings
from ecmag.errors import ECMAGError

HUB_ID = re.compile(r"\w[\w.-]*/\w[\w.-]*", re.ASCII)
CHOICES = (
    f"Expected {', '.join(BUNDLED_MODELS)}, {LARGE}, a checkpoint's folder, or a Hub id such as owner/name[@revision]."
)


def resolve_checkpoint(name: str | PathLike[str]) -> Path:
    """The folder of a bundled model, a local checkpoint, or a Hub model, which is downloaded once."""
    if folder := local_folder(name):
        return folder
    if not find_spec("huggingface_hub"):
        raise ECMAGError(f"There is no folder {name}. To fetch it from the Hub, run: pip install huggingface-hub")
    from ecmag.checkpoints.downloading import download  # only a Hub id needs huggingface_hub

    repo_id, revision = split_revision(fspath(name))
    read_settings(download(repo_id, [CONFIG], revision))  # another kind of model is refused before its weights come
    return download(repo_id, CHECKPOINT_FILES, revision)


def pinned(name: str, revision: str | None) -> str:
    """One name for a Hub model at a revision, if one is given."""
    if revision and (is_bundled(name) or local_folder(name) or split_revision(name)[1]):
        raise ECMAGError(f"A revision goes with a plain Hub id such as owner/name, not with {name}. Leave it out.")
    return f"{name}@{revision}" if revision else name


def split_revision(name: str) -> tuple[str, str | None]:
    """The Hub id and the revision in owner/name@revision. Any other name comes back whole."""
    repo_id, _, revision = name.partition("@")
    is_pinned = revision and HUB_ID.fullmatch(repo_id) and not Path(name).exists()
    return (repo_id, revision) if is_pinned else (name, None)


def local_folder(name: str | PathLike[str]) -> Path | None:
    """The folder that a bundled name or a path stands for, or None for what can only be a Hub id."""
    name = fspath(name)
    folder = Path(os.path.expanduser(name))  # noqa: PTH111  # Path's own raises for an unknown user
    if is_bundled(name):
        if (folder / CONFIG).is_file() and folder.resolve().parent != MODELS.resolve():
            raise ECMAGError(
                f"{name!r} is both a bundled model and a checkpoint in this folder. "
                f"Give {folder.resolve()} for yours, or ecmag.model_path({name!r}) for the bundled one."
            )
        return Path(model_path(name))
    if name and folder.is_dir():
        return folder
    if folder.is_file():
        raise ECMAGError(f"{name} is a file. {CHOICES}")
    if not HUB_ID.fullmatch(split_revision(name)[0]):
        raise ECMAGError(f"There is no model or folder named {name!r}. {CHOICES}")
    return None
