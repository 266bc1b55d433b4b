"""Settings in layers: the starting model's recipe, then the one named, then the command line."""

import json
from argparse import ArgumentParser
from collections.abc import Sequence
from pathlib import Path

import yaml
from transformers import HfArgumentParser

from ecmag.errors import ECMAGError
from ecmag.training.arguments import RUN_DEFAULTS, DataArguments, ModelArguments, RunArguments
from ecmag.training.planning import is_ecmag_checkpoint

RECIPES = Path(__file__).parents[1] / "recipes"
_FILE_FLAGS = ("train_file", "validation_file", "test_file")
# How the names begin of the flags that only Trainer heeds.
_STEP_FLAGS = (
    *("learning_rate", "encoder_learning_rate", "lr_scheduler", "warmup_", "num_train_epochs", "max_steps"),
    *("optim", "adam_", "weight_decay", "max_grad_norm", "gradient_", "per_device_train_", "train_sampling_"),
    *("imbalance", "label_smoothing", "early_stopping", "metric_for_best", "load_best", "eval_st", "save_st"),
    *("resume_from_checkpoint", "trainable_encoder_layers", "low_rank"),
)
USAGE = "accelerate launch -m ecmag.train [--recipe RECIPE] --train_file FILE --output_dir FOLDER [flags]"


def parse_arguments(argv: Sequence[str]) -> tuple[ModelArguments, DataArguments, RunArguments]:
    """Read train.py's command line."""
    parser = HfArgumentParser((ModelArguments, DataArguments, RunArguments), usage=USAGE, allow_abbrev=False)
    parser.set_defaults(**RUN_DEFAULTS)
    parser.add_argument("--recipe", help=f"A YAML file of flags, or one of {_packaged_names()}.")

    recipe = parser.parse_args(argv).recipe
    # A later flag overrides an earlier one, as it does a recipe. Two files, though, are both meant to be read.
    files = [flag for flag in _names(argv) if flag in _FILE_FLAGS]
    if len(set(files)) < len(files):
        raise ECMAGError("A file's flag is given twice. Put those files in a folder, and give that once.")
    flags = [*(_read_recipe(recipe, parser) if recipe else ()), *argv]
    # Settings for gradient steps ask for them. Those of `adapt` are only defaults.
    if step_flags := [flag for flag in _names(argv if recipe == "adapt" else flags) if flag.startswith(_STEP_FLAGS)]:
        if parser.parse_args(flags).method == "anchored":
            raise ECMAGError(f"--{step_flags[0]} is for --method steps, not anchored. Leave one of them out.")
        flags.append("--method=steps")
    start = parser.parse_args(flags).model_name_or_path
    base = _read_recipe("adapt" if start and is_ecmag_checkpoint(start) else "paper", parser)
    return parser.parse_args_into_dataclasses([*base, *flags], look_for_args_file=False)[:3]


def _names(words: Sequence[str]) -> list[str]:
    """The flags among a command line's words, as fields' names."""
    return [word[2:].partition("=")[0].replace("-", "_") for word in words if word.startswith("--")]


def _read_recipe(name: str, parser: ArgumentParser) -> list[str]:
    """A recipe's settings as flags, so that they are checked as flags are."""
    path = RECIPES / f"{name}.yaml" if name in _packaged_names() else Path(name)
    if not path.is_file():
        raise ECMAGError(f"There is no recipe {name}. Name a YAML file, or one of {', '.join(_packaged_names())}.")
    try:
        settings = yaml.safe_load(path.read_bytes())
    except yaml.YAMLError as error:
        raise ECMAGError(f"{name} is not valid YAML: {error}") from error
    if not isinstance(settings, dict):
        raise ECMAGError(f"{name} must hold `flag: value` lines, such as `learning_rate: 0.001`.")
    flags = []
    for key, value in settings.items():
        if isinstance(value, list):
            flags += [f"--{key}", *map(str, value)]
        elif value is not None:
            flags.append(f"--{key}={json.dumps(value) if isinstance(value, dict) else value}")
    if unknown := parser.parse_known_args(flags)[1]:
        raise ECMAGError(f"{name} has a setting that is not a flag: {unknown[0].lstrip('-')}. See --help.")
    return flags


def _packaged_names() -> list[str]:
    return sorted(path.stem for path in RECIPES.glob("*.yaml"))
