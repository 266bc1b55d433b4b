"""Writing the package's models/large/."""

import gzip
import json
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import torch
from safetensors.torch import load_file, save_file

from ecmag.builders.bundled.cards import CREDITS, SMALL_DESCRIPTION, SMALL_LIMITS, dev_results
from ecmag.builders.bundled.encoder import LABSE, LABSE_REVISION
from ecmag.builders.data import DataFolder
from ecmag.checkpoints.assembling import VOCABULARY, assemble, word_pieces
from ecmag.checkpoints.bundled import LARGE, model_path
from ecmag.checkpoints.files import CARD, PLAN, TRAINED, read_json
from ecmag.checkpoints.joining import Blend
from ecmag.checkpoints.large import fetch_encoder
from ecmag.hub.card import write_model_card
from ecmag.inference.classifier import Classifier
from ecmag.preprocessing.preprocessing_files import RESOURCES, WORD_STATISTICS
from ecmag.preprocessing.preprocessor import PREPROCESSING_VERSION

ENCODER = {"encoder": LABSE, "revision": LABSE_REVISION, "encoder_bytes": 1_888_955_929}
# LaBSE's limit. It trained on comments cut to 128, which is quicker, but a verdict may come last.
MAX_TOKENS = 512
ENCODER_CREDIT = "Its encoder is LaBSE (Feng et al., ACL 2022; Apache 2.0), with updates and fewer tokens."


def write_parts(weights: Path, cut_encoder: Path, recipe: dict, blend: Blend, folder: Path) -> None:
    """The trained weights with the ids of the tokens to keep, and the plan for putting them together."""
    folder.mkdir(parents=True, exist_ok=True)
    save_file(load_file(weights) | {VOCABULARY: _kept_ids(cut_encoder)}, folder / TRAINED)
    (folder / TRAINED).chmod(0o644)  # it is written private, and would be installed so
    tokenizer = {"preprocessing": {"preset": recipe["preprocessing"]}, "preprocessing_version": PREPROCESSING_VERSION}
    plan = ENCODER | {
        "model": {name: recipe[name] for name in ("num_filters", "dropout")},
        "tokenizer": tokenizer | {"model_max_length": MAX_TOKENS},
        "blend": blend._asdict(),
    }
    (folder / PLAN).write_text(json.dumps(plan, indent=2) + "\n")


def write_card(folder: Path, data: DataFolder) -> None:
    """Put the model together, score it, and leave its card with its parts."""
    with TemporaryDirectory() as whole:
        assemble(folder, fetch_encoder(ENCODER), Path(model_path()), Path(whole))
        card = write_model_card(
            whole,
            base_model=LABSE,
            results=dev_results(Classifier(whole), data),
            description=SMALL_DESCRIPTION,
            credits=[
                ENCODER_CREDIT,
                *(credit.replace("Its teacher", "Its n-gram model's teacher") for credit in CREDITS),
            ],
            limits=SMALL_LIMITS,
            model_id=LARGE,
        )
        shutil.copyfile(card, folder / CARD)


def _kept_ids(cut_encoder: Path) -> torch.Tensor:
    """Those that it trained with, and every English word: embeddings never train, so an unseen one still serves."""
    english = json.loads(gzip.decompress((RESOURCES / WORD_STATISTICS).read_bytes()))["english"]
    kept = {*read_json(cut_encoder / "tokenizer.json")["model"]["vocab"], *" ".join(english.values()).split()}
    pieces = word_pieces(fetch_encoder(ENCODER))
    return torch.tensor([index for index, piece in enumerate(pieces) if piece in kept], dtype=torch.int32)
