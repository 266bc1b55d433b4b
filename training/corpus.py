"""Labelled comments, from files or a data set, as splits with `text` and `label` columns."""

import logging
import random
from collections import defaultdict
from collections.abc import Sequence

from datasets import ClassLabel, Dataset, DatasetDict, load_dataset

from ecmag.errors import ECMAGError
from ecmag.tables import read_examples
from ecmag.tables.columns import LABEL_NAMES, TEXT_NAMES, find_column
from ecmag.tables.labels import match_labels
from ecmag.training.arguments import DataArguments
from ecmag.training.label_sets import choose_labels, unknown_labels

Examples = tuple[list[str], list[str]]

logger = logging.getLogger(__name__)


class Corpus(DatasetDict):
    """The splits `train`, `validation` and perhaps `test`."""

    # Whether the first two are one set of comments that ECMAG divided, and may divide otherwise.
    is_pooled = False


def load_corpus(
    args: DataArguments, *, seed: int, with_test: bool = False, known: Sequence[str] = (), given: Examples | None = None
) -> tuple[Corpus, list[str]]:
    """The splits, and the labels to train for, given those `known` to the starting model.

    `with_test` is for a data set's test split. `given` is the training file's comments, if it has been read.
    """
    splits = _read_dataset(args, with_test=with_test) if args.dataset_name else {}
    files = {"train": args.train_file, "validation": args.validation_file, "test": args.test_file}
    for split, path in files.items():
        if split == "train" and given:
            splits[split] = given
        elif path:
            examples = read_examples(path, text_column=args.text_column_names, label_column=args.label_column_name)
            splits[split] = examples
            for notice in examples.notices:
                logger.warning(notice.message)
    if with_test and "test" not in splits:
        raise ECMAGError("--do_predict needs a test split. Name one with --test_file.")

    labels = choose_labels(splits["train"][1], () if args.new_labels else known)
    corpus = Corpus()
    for split, (texts, names) in splits.items():
        if unknown := unknown_labels(names, labels):
            raise ECMAGError(
                f"{files[split] or f'The {split} split'} has the label {unknown[0]!r:.40}, which no training "
                f"comment has. Rename it to one of {', '.join(labels)}, or add training comments with it."
            )
        corpus[split] = Dataset.from_dict({"text": texts, "label": [labels[i] for i in match_labels(names, labels)]})

    if "validation" not in corpus:
        corpus.is_pooled = not (args.max_train_samples or args.max_eval_samples)
        corpus["train"], corpus["validation"] = _hold_out(corpus["train"], args.validation_fraction, seed)
    for split, size in {"train": args.max_train_samples, "validation": args.max_eval_samples}.items():
        if size and size < len(corpus[split]):
            corpus[split] = corpus[split].shuffle(seed).take(size)
    return corpus, labels


def _read_dataset(args: DataArguments, *, with_test: bool) -> dict[str, Examples]:
    dataset = load_dataset(args.dataset_name, args.dataset_config_name, cache_dir=args.cache_dir)
    names = {
        "train": args.train_split_name,
        "validation": args.validation_split_name or ("validation" if "validation" in dataset else None),
        "test": args.test_split_name if with_test and not args.test_file else None,
    }
    for split, name in names.items():
        if name and name not in dataset:
            raise ECMAGError(
                f"{args.dataset_name} has no split {name!r}. Choose with --{split}_split_name: {', '.join(dataset)}."
            )
    return {split: _read_split(dataset[name], name, args) for split, name in names.items() if name}


def _read_split(split: Dataset, name: str, args: DataArguments) -> Examples:
    where, columns = f"{args.dataset_name}, split {name}", split.column_names
    text = columns[find_column(columns, args.text_column_names, usual=TEXT_NAMES, flag="--text-column", file=where)]
    label = columns[find_column(columns, args.label_column_name, usual=LABEL_NAMES, flag="--label-column", file=where)]
    texts, labels = split[text][:], split[label][:]
    if isinstance(feature := split.features[label], ClassLabel):
        labels = [None if index in (None, -1) else feature.names[index] for index in labels]
    for row, (comment, value) in enumerate(zip(texts, labels, strict=True)):
        if not isinstance(comment, str) or not isinstance(value, str | int | float) or not str(value).strip():
            raise ECMAGError(f"{where}, row {row}: expected a comment and one label. Fill in or drop such rows.")
    return texts, [str(value).strip() for value in labels]


def _hold_out(examples: Dataset, fraction: float, seed: int) -> tuple[Dataset, Dataset]:
    """Set aside a share of each label's comments. A comment's copies stay together, so dev holds nothing trained on."""
    texts, by_label = examples["text"][:], defaultdict(list)
    for text, label in dict(zip(texts, examples["label"][:], strict=True)).items():
        by_label[label].append(text)
    generator, held = random.Random(seed), set()
    for group in by_label.values():
        held.update(generator.sample(group, min(len(group) - 1, max(1, round(fraction * len(group))))))
    if not held:
        raise ECMAGError("No label has two different comments, so there is none to spare for a dev split. Add more.")
    train, validation = ([row for row, text in enumerate(texts) if (text in held) == side] for side in (False, True))
    return examples.select(train), examples.select(validation)
