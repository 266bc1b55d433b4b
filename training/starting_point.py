"""The model and tokenizer that training starts from: new ones on a bare encoder, or an ECMAG checkpoint's."""

import sys
from collections.abc import Sequence
from typing import Any

from ecmag.auto import ECMAGForSequenceClassification, ECMAGTokenizer
from ecmag.checkpoints.loading import load_model, load_tokenizer, quiet
from ecmag.checkpoints.locating import resolve_checkpoint, split_revision
from ecmag.errors import ECMAGError
from ecmag.inference.language import languages_of
from ecmag.training.arguments import ModelArguments
from ecmag.training.google import add_google_transliterations
from ecmag.training.low_rank import add_low_rank
from ecmag.training.planning import is_ecmag_checkpoint, known_labels
from ecmag.training.relabelling import relabel
from ecmag.transformer_encoder import longest_input

ARCHITECTURE = ("encoder_layers", "branches", "filter_sizes", "num_filters", "gru_hidden_size", "dropout")
# Low-rank updates start from nothing, and need about ten times the rate of the layers themselves.
LOW_RANK_RATE = 3e-4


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
