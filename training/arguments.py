"""The flags of train.py, beside those of transformers' TrainingArguments."""
# ruff: noqa: RUF009 (`flag` returns a dataclass field)

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import datasets
import torch
from huggingface_hub import get_token
from transformers import TrainingArguments

from ecmag.errors import ECMAGError
from ecmag.preprocessing.preprocessing_config import PRESETS, STEPS
from ecmag.preprocessing.scripts import LANGUAGES


def flag(description: str, default: Any = None, **options: Any) -> Any:
    """A field that HfArgumentParser turns into a flag."""
    return field(default=default, metadata={"help": description, **options})


@dataclass
class ModelArguments:
    """What to train. An ECMAG checkpoint keeps its own architecture and preprocessing."""

    model_name_or_path: str = flag(
        "A bare encoder, an ECMAG checkpoint or a bundled model. Pin one with owner/name@revision."
    )
    trainable_encoder_layers: int | None = flag("Top encoder layers that train. 0: none; -1: all, and the embeddings.")
    low_rank: int | None = flag("Train updates of this rank to those layers, not the layers themselves.")
    max_seq_length: int | None = flag("Comments are cut to this many tokens, or an n-gram model's characters.")

    encoder_layers: int | None = flag("Keep only the encoder's first layers.")
    branches: list[str] | None = flag("cnnt, mhgru or both.")
    filter_sizes: list[int] | None = flag("CNNT's filter widths.")
    num_filters: int | None = flag("CNNT's filters of each width.")
    gru_hidden_size: int | None = flag("MHGRU's size in each direction.")
    dropout: float | None = flag("The branches' dropout.")

    preprocessing: str | None = flag("The preprocessing preset.", choices=PRESETS)
    skip_steps: list[str] | None = flag(f"Steps of the paper preset to switch off: {', '.join(STEPS)}.")
    language: str | None = flag("The comments' language. Left out, it is judged from them.", choices=LANGUAGES)
    transliterator: Literal["offline", "google"] = flag("google sends the training words to Google.", "offline")

    def __post_init__(self) -> None:
        if self.max_seq_length is not None and self.max_seq_length < 3:
            raise ECMAGError(
                f"--max_seq_length must be 3 or more, with the two special tokens, not {self.max_seq_length}."
            )
        if self.low_rank is not None and self.low_rank < 0:
            raise ECMAGError(f"--low_rank must be a rank such as 32, or 0 for none, not {self.low_rank}.")
        if unknown := sorted(set(self.skip_steps or ()) - set(STEPS)):
            raise ECMAGError(f"--skip_steps takes any of {', '.join(STEPS)}, not {', '.join(unknown)}.")


@dataclass
class DataArguments:
    """What to train on."""

    train_file: str | None = flag("Labelled comments, in any format that `ecmag evaluate` reads.")
    validation_file: str | None = flag("The dev split. Left out, it is taken from the training comments.")
    test_file: str | None = flag("Scored once, by the finished model.")
    dataset_name: str | None = flag("A data set on the Hub or in a folder, in place of files.")
    dataset_config_name: str | None = flag("That data set's configuration.")
    train_split_name: str = flag("That data set's training split.", "train")
    validation_split_name: str | None = flag("Its dev split. Left out, `validation` if it has one.")
    test_split_name: str = flag("Its test split, scored with --do_predict.", "test")
    text_column_names: str | None = flag("The comments' column.", aliases=["--text_column", "--text-column"])
    label_column_name: str | None = flag("The labels' column.", aliases=["--label_column", "--label-column"])
    new_labels: bool = flag("Answer with the comments' labels alone, even where the model has them and more.", False)
    validation_fraction: float = flag("The share held out when there is no dev split.", 0.1)
    max_train_samples: int | None = flag("Train on a random sample of this size.")
    max_eval_samples: int | None = flag("Select on a random sample of this size.")
    preprocessing_num_workers: int | None = flag("Processes that tokenize.")
    cache_dir: str | None = flag("Where tokens and encoder states are kept. Left out, with the datasets library's.")
    overwrite_cache: bool = flag("Tokenize and encode afresh.", False)

    def __post_init__(self) -> None:
        if bool(self.train_file) == bool(self.dataset_name):
            raise ECMAGError("Name the training comments with one of --train_file and --dataset_name.")
        if not 0 < self.validation_fraction < 1:
            raise ECMAGError(f"--validation_fraction must be between 0 and 1, not {self.validation_fraction}.")
        for name in ("max_train_samples", "max_eval_samples"):
            if (size := getattr(self, name)) is not None and size < 1:
                raise ECMAGError(f"--{name} must be 1 or more, not {size}.")

    @property
    def cache(self) -> Path:
        """The folder of cached tokens and encoder states."""
        return Path(self.cache_dir or datasets.config.HF_DATASETS_CACHE).expanduser() / "ecmag"


@dataclass
class RunArguments(TrainingArguments):
    """How to train."""

    method: str | None = flag("Left out, one that suits the model and the comments.", choices=("anchored", "steps"))
    encoder_learning_rate: float | None = flag("The encoder's own rate. Left out, one that suits its kind.")
    imbalance: Literal["none", "class_weights", "logit_adjustment"] = flag("How the loss treats rare labels.", "none")
    early_stopping_patience: int = flag("Stop after this many evaluations with no gain. 0: never.", 2)
    calibrate: bool = flag("Fit the prior offsets and the temperature on the dev split.", True)
    cache_features: bool = flag("Run a frozen transformer once for each comment, and keep its states on disk.", True)
    print_logs: bool = flag("Print Trainer's dictionaries of losses and scores.", True)
    overwrite_output_dir: bool = flag("Replace an earlier run in --output_dir.", False)

    def __post_init__(self) -> None:
        if not self.output_dir:
            raise ECMAGError("Name a new folder for the model with --output_dir.")
        if not self.do_train:
            raise ECMAGError("This program always trains. To score a model, run `ecmag evaluate`.")
        if self.push_to_hub and not (self.hub_token or get_token()):
            raise ECMAGError("--push_to_hub needs a token that may write. Run `hf auth login`, or set HF_TOKEN.")
        if self.fsdp or self.deepspeed:
            raise ECMAGError(
                "ECMAG trains a whole copy of the model on each process. Leave out --fsdp and --deepspeed."
            )
        if self.hub_revision:
            raise ECMAGError("--push_to_hub publishes to the main branch only. Leave out --hub_revision.")
        # Trainer refuses bf16 on a CPU unless it is told that the CPU is meant.
        self.use_cpu: bool = self.use_cpu or not torch.accelerator.is_available()
        super().__post_init__()


# Where ECMAG's defaults differ from TrainingArguments'.
RUN_DEFAULTS = {
    "do_train": True,
    "train_sampling_strategy": "group_by_length",
    "per_device_eval_batch_size": 128,
    "eval_strategy": "epoch",
    "save_strategy": "epoch",
    "save_total_limit": 1,
    "load_best_model_at_end": True,
    "metric_for_best_model": "weighted_f1",
    "restore_callback_states_from_checkpoint": True,
    "report_to": "tensorboard",
    "logging_steps": 50,
    "ddp_find_unused_parameters": False,
}
