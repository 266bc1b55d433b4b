"""`large` as a checkpoint. The package holds what was trained, and the rest is fetched and put together once."""

import shutil
import sys
from hashlib import sha256
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from ecmag.checkpoints.files import (
    CARD,
    CONFIG,
    PLAN,
    TOKENIZER_CONFIG,
    TRAINED,
    WEIGHTS,
    WORD_PIECES,
    read_json,
    require,
)
from ecmag.errors import ECMAGError
from ecmag.tables import atomic_output

ENCODER_FILES = [CONFIG, WORD_PIECES, WEIGHTS]


def large_checkpoint(parts: Path, small: Path) -> Path:
    """The folder of the checkpoint that is made of these parts, their encoder and the `small` model."""
    if not all(map(find_spec, ["torch", "transformers"])):
        raise ECMAGError(
            "large needs PyTorch and transformers, which this install lacks. In ECMAG's folder, run: pip install ."
        )
    from huggingface_hub import constants
    from huggingface_hub.utils import WeakFileLock

    sources = [parts / PLAN, parts / TRAINED, parts / CARD, small / CONFIG, small / TOKENIZER_CONFIG, small / WEIGHTS]
    key = sha256(b"".join(sha256(require(path).read_bytes()).digest() for path in sources)).hexdigest()[:16]
    folder = Path(constants.HF_ASSETS_CACHE, "ecmag", f"large-{key}")
    if folder.is_dir():
        return folder
    encoder = fetch_encoder(read_json(parts / PLAN))
    from ecmag.checkpoints.assembling import assemble

    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with WeakFileLock(f"{folder}.lock"):  # several workers may start at once
            if not folder.is_dir():
                print(f"Putting large together, once, in {folder}.", file=sys.stderr)
                with atomic_output(folder) as draft:
                    assemble(parts, encoder, small, draft)
                    shutil.copyfile(parts / CARD, draft / CARD)
    except OSError as error:
        raise ECMAGError(f"Cannot write large to {folder} ({error}). Set HF_ASSETS_CACHE to another folder.") from error
    return folder


def fetch_encoder(plan: dict[str, Any]) -> Path:
    """The folder of the encoder's files in the Hugging Face cache. Only a missing one is downloaded."""
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    name, revision, size = plan["encoder"], plan["revision"], f"{plan['encoder_bytes'] / 1e9:.1f} GB"
    cached = [try_to_load_from_cache(name, file, revision=revision) for file in ENCODER_FILES]
    if all(isinstance(path, str) for path in cached):
        return Path(str(cached[0])).parent
    print(f"large needs its encoder, {name} ({size}). Downloading it, once.", file=sys.stderr)
    try:
        paths = [hf_hub_download(name, file, revision=revision) for file in ENCODER_FILES]
    except Exception as error:  # the Hub's client lets its network library's own errors through
        raise ECMAGError(
            f"large needs one download of {size}, {name} from the Hugging Face Hub, and that failed. Check the "
            "connection, HF_HUB_OFFLINE and the space on the disk, and try again; after that, large works offline. "
            "The default model, small, needs no download."
        ) from error
    return Path(paths[0]).parent
