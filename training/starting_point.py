"""The model and tokenizer that training starts from: new ones on a bare encoder, or an ECMAG checkpoint's."""

import sys
from collections.abc import Sequence
from typing import Any

from transformers import PreTrainedConfig

from ecmag.auto import ECMAGConfig, ECMAGForSequenceClassification, ECMAGTokenizer
from ecmag.checkpoints.bundled import is_bundled
from ecmag.checkpoints.loading import load_config, load_model, load_tokenizer, quiet
from ecmag.checkpoints.locating import resolve_checkpoint, split_revision
from ecmag.errors import ECMAGError
from ecmag.inference.language import languages_of
from ecmag.training.arguments import ModelArguments
from ecmag.training.google import add_google_transliterations
from ecmag.training.low_rank import add_low_rank
from ecmag.training.relabelling import relabel
from ecmag.transformer_encoder import longest_input

ARCHITECTURE = ("encoder_layers", "branches", "filter_sizes", "num_filters", "gru_hidden_size", "dropout")
# Low-rank updates start from nothing, and need about ten times the rate of the layers themselves.
LOW_RANK_RATE = 3e-4
# The anchored fit keeps every comment's n-grams in memory, and leaves a transformer's branches as they are.
MOST_ANCHORED = {"ngram": 50_000, "transformer": 2000}


def is_ecmag_checkpoint(name: str) -> bool:
    """Whether a name stands for an ECMAG model, not a bare encoder."""
    if is_bundled(name):
        return True
    path, revision = split_revision(name)
    config = PreTrainedConfig.get_config_dict(path, revision=revision)[0]
    if not config:
        raise ECMAGError(f"{name} has no config.json. Name an encoder, an ECMAG checkpoint or a bundled model.")
    return config.get("model_type") == ECMAGConfig.model_type


def known_labels(name: str) -> list[str]:
    """The labels that a starting model chooses among. A bare encoder has none."""
    if not is_ecmag_checkpoint(name):
        return []
    config = load_config(resolve_checkpoint(name))
    return config.labels if config.chooses_one_label else []


def choose_method(name: str, asked: str | None, *, has_new_labels: bool, comments: int) -> str:
    """The anchored fit where it has something to hold on to, unless the comments are enough to move every layer."""
    if not is_ecmag_checkpoint(name):
        if asked == "anchored":
            raise ECMAGError(f"--method anchored needs a trained ECMAG model, and {name} is a bare encoder.")
        return "steps"
    encoder_type = load_config(resolve_checkpoint(name)).encoder_type
    # A transformer's branches keep little but sentiment, so other labels need them trained.
    suits = comments <= MOST_ANCHORED[encoder_type] and not (has_new_labels and encoder_type == "transformer")
    return asked or ("anchored" if suits else "steps")


def build_model(
    args: ModelArguments, labels: list[str], method: str = "steps"
) -> tuple[ECMAGForSequenceClassification, float]:
    """The model to train, with outputs for `labels`, and a learning rate that suits its encoder."""
    name, architecture, encoder_rate = args.model_name_or_path, _given(args, ARCHITECTURE), 3e-5
    if is_ecmag_checkpoint(name):
        model = load_model(resolve_checkpoint(name))
        _require_unchanged(name, model.config, architecture)
        is_new_task = labels != known_labels(name)
        if is_new_task:
            relabel(model, labels, for_anchoring=method == "anchored")
        if model.config.encoder_type == "ngram":
            # The rate that learns new labels from a hundred comments would make it forget its own.
            encoder_rate = 3e-2 if is_new_task else 3e-3
    else:
        (path, revision), settings = split_revision(name), {"id2label": dict(enumerate(labels)), **architecture}
        with quiet():  # about the language-model head that is left behind
            model = ECMAGForSequenceClassification.from_encoder(path, revision=revision, **settings)
    if args.trainable_encoder_layers is not None:
        layers = getattr(model.config.encoder_config, "num_hidden_layers", 1)
        model.config.trainable_encoder_layers = min(args.trainable_encoder_layers, layers)
        model.base_model.freeze_encoder()
    if model.config.encoder_type == "transformer" and args.max_seq_length:
        limit = longest_input(model.ecmag.encoder)
        if args.max_seq_length > limit:
            raise ECMAGError(f"--max_seq_length is {args.max_seq_length}, but {name} reads at most {limit} tokens.")
    if args.low_rank:
        if model.config.encoder_type == "ngram" or not model.config.trainable_encoder_layers:
            raise ECMAGError("--low_rank updates a transformer's layers. Name one, and --trainable_encoder_layers.")
        add_low_rank(model.ecmag.encoder, args.low_rank)
        encoder_rate = LOW_RANK_RATE
    return model, encoder_rate


def build_tokenizer(args: ModelArguments, texts: Sequence[str]) -> ECMAGTokenizer:
    """The tokenizer to train with. `texts` are the training comments."""
    name = args.model_name_or_path
    preprocessing: dict[str, Any] = {"preset": args.preprocessing} if args.preprocessing else {}
    preprocessing |= dict.fromkeys(args.skip_steps or (), False)
    if is_ecmag_checkpoint(name):
        tokenizer = load_tokenizer(resolve_checkpoint(name))
        language = _given(args, ["language"]) if tokenizer.preprocessing.language else {}
        _require_unchanged(name, tokenizer.preprocessing, preprocessing | language)
    else:
        transliterates = args.preprocessing == "paper" and "transliteration" not in preprocessing
        language = _judge_language(texts) if transliterates and not args.language else {"language": args.language}
        path, revision = split_revision(name)
        tokenizer = ECMAGTokenizer.from_pretrained(path, revision=revision, preprocessing=preprocessing | language)
    tokenizer.model_max_length = args.max_seq_length or tokenizer.model_max_length
    if args.transliterator == "google":
        add_google_transliterations(tokenizer, texts)
    return tokenizer


def _judge_language(texts: Sequence[str]) -> dict[str, Any]:
    """The paper preset's settings for these comments."""
    if languages := languages_of(texts):
        print(f"Transliterating to {languages[0]}. Choose another with --language.", file=sys.stderr)
        return {"language": languages[0]}
    print("The comments are in no language that ECMAG transliterates. If they are, give --language.", file=sys.stderr)
    # Spelling correction would turn their words into English ones.
    return {"transliteration": False, "spell_correction": False}


def _given(args: ModelArguments, names: Sequence[str]) -> dict[str, Any]:
    return {name: getattr(args, name) for name in names if getattr(args, name) is not None}


def _require_unchanged(checkpoint: str, own: object, asked: dict[str, Any]) -> None:
    for name, value in asked.items():
        if getattr(own, name) != value:
            raise ECMAGError(
                f"{checkpoint} was trained with {name} {getattr(own, name)}, which cannot become {value}. "
                "Leave that setting out, or start from a bare encoder."
            )
