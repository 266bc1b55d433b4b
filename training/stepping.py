"""Training by gradient steps, with transformers' Trainer."""

import shutil
from copy import copy, deepcopy
from pathlib import Path

import numpy as np
from accelerate.utils import wait_for_everyone
from datasets import Dataset

from ecmag.auto import ECMAGForSequenceClassification, ECMAGTokenizer
from ecmag.training.arguments import DataArguments, RunArguments
from ecmag.training.corpus import Corpus
from ecmag.training.features import tokenize
from ecmag.training.folds import HeldOut, further_folds
from ecmag.training.low_rank import merge_low_rank
from ecmag.training.trainer import ECMAGTrainer

# Each fold is a whole run more, so it takes fewer held-out comments than the anchored fit does.
ENOUGH_HELD_OUT = 300
# A batch is padded to its longest comment, so an n-gram model's steps see only its first 200 words or so.
LONGEST_IN_CHARACTERS = 4096


def train_in_steps(
    model: ECMAGForSequenceClassification,
    tokenizer: ECMAGTokenizer,
    corpus: Corpus,
    data_args: DataArguments,
    args: RunArguments,
    *,
    folder: Path,
    checkpoint: str | None,
    has_rival: bool,
) -> HeldOut:
    """Train the model in place. Few comments are cross-validated if it `has_rival`: a starting model to beat."""
    labels = model.config.labels
    longest = LONGEST_IN_CHARACTERS if model.config.encoder_type == "ngram" else None
    with args.main_process_first():
        reuse = not (data_args.overwrite_cache and args.local_process_index == 0)
        splits = tokenize(corpus, tokenizer, labels, data_args, reuse=reuse, longest=longest)

    def run(
        model: ECMAGForSequenceClassification, splits: dict[str, Dataset], args: RunArguments, folder: Path
    ) -> ECMAGTrainer:
        trainer = ECMAGTrainer(model, tokenizer, splits, args, folder=folder)
        if args.cache_features:
            trainer.cache_features(data_args.cache, reuse=not data_args.overwrite_cache)
        trainer.train(resume_from_checkpoint=args.resume_from_checkpoint)
        merge_low_rank(model.ecmag.encoder)
        if args.calibrate:
            trainer.calibrate()
        return trainer

    folds = further_folds(corpus, ENOUGH_HELD_OUT, args.seed) if has_rival else []
    start = deepcopy(model) if folds else model
    main_args, fold_args = copy(args), copy(args)
    main_args.resume_from_checkpoint, fold_args.resume_from_checkpoint, fold_args.report_to = checkpoint, None, []
    answers = run(model, splits, main_args, folder).answers("validation")
    for rows in folds:
        rest = np.setdiff1d(np.arange(len(splits["train"])), rows)
        parts = splits | {"train": splits["train"].select(rest), "fold": splits["train"].select(rows)}
        answers += run(deepcopy(start), parts, fold_args, folder / "fold").answers("fold")
        wait_for_everyone()
        if args.should_save:
            shutil.rmtree(folder / "fold", ignore_errors=True)
        wait_for_everyone()
    return HeldOut.of(corpus, folds, answers)
