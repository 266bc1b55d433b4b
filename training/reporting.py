"""What a run tells others: lines on the terminal, the model card, and the upload."""

import sys
from pathlib import Path

from ecmag.checkpoints.locating import split_revision
from ecmag.errors import ECMAGError
from ecmag.hub.card import Result, write_model_card
from ecmag.hub.publish import publish
from ecmag.inference.language import languages_of
from ecmag.terminal import printable
from ecmag.training.arguments import DataArguments, ModelArguments, RunArguments
from ecmag.training.corpus import Corpus
from ecmag.training.verdict import Verdict

Scores = dict[str, dict[str, float]]
FLATTERED = "The validation comments also chose the model's settings, so their scores are somewhat high."
UNCHANGED = "Training did not help on the validation comments, so this is the starting model, unchanged."


def announce(args: RunArguments, corpus: Corpus, labels: list[str], checkpoint: str | None) -> None:
    """Say what is about to be trained."""
    if args.should_log:
        sizes = ", ".join(f"{len(split):,} {name}" for name, split in corpus.items())
        if corpus.is_pooled and args.method == "anchored":
            sizes = f"{len(corpus['train']) + len(corpus['validation']):,}"
        print(printable(f"Comments: {sizes}. Labels: {', '.join(labels)}."), file=sys.stderr)
        present = set(corpus["train"]["label"][:])
        if absent := [label for label in labels if label not in present]:
            print(printable(f"No comment has {' or '.join(absent)}, which the model keeps."), file=sys.stderr)
        if checkpoint:
            print(f"Resuming from {checkpoint}.", file=sys.stderr)


def report(args: RunArguments, scores: Scores, verdict: Verdict) -> None:
    """Say how the model scored, whether training helped, and where the model is."""
    if args.print_logs:
        for split, metrics in scores.items():
            print(f"{split}: weighted F1 {metrics['weighted_f1']:.3f}, macro F1 {metrics['macro_f1']:.3f}")
    print(*map(printable, verdict.describe(args.output_dir)), sep="\n")


def write_card(
    folder: Path,
    scores: Scores,
    verdict: Verdict,
    texts: list[str],
    model_args: ModelArguments,
    data_args: DataArguments,
) -> None:
    """Write the card of the checkpoint in `folder`, which trained on `texts`."""
    source = data_args.dataset_name or str(Path(data_args.train_file or "").absolute())
    files = {"validation": data_args.validation_file, "test": data_args.test_file}
    write_model_card(
        folder,
        languages=[model_args.language] if model_args.language else languages_of(texts),
        base_model=split_revision(model_args.model_name_or_path)[0],
        results=[
            Result(str(Path(file).absolute()) if (file := files[split]) else source, split, metrics)
            for split, metrics in scores.items()
        ],
        limits=[UNCHANGED if verdict.is_worse else FLATTERED],
    )


def push(args: RunArguments) -> None:
    """Publish the finished model, privately unless `--hub_private_repo false` was given."""
    repo_id = args.hub_model_id or Path(args.output_dir).resolve().name
    try:
        sent = publish(args.output_dir, repo_id, private=args.hub_private_repo is not False, token=args.hub_token)
    except ValueError as error:
        raise ECMAGError(f"{error}\nThe model is saved. To send it later, use `ecmag publish`.") from error
    print(f"Published it, {'privately' if sent.private else 'publicly'}, at {sent.url}")
