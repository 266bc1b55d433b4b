"""Train ECMAG: `accelerate launch train.py --help`, or without a clone, `accelerate launch -m ecmag.train --help`."""

import sys
from collections.abc import Sequence

from transformers import set_seed

from ecmag.auto import ECMAGForSequenceClassification, ECMAGTokenizer
from ecmag.checkpoints.loading import load_model, load_tokenizer, quiet
from ecmag.checkpoints.locating import resolve_checkpoint
from ecmag.checkpoints.saving_graphs import save_graphs
from ecmag.inference.classifier import Classifier
from ecmag.training.arguments import ModelArguments, RunArguments
from ecmag.training.corpus import Corpus, Examples, load_corpus
from ecmag.training.label_sets import shared_labels
from ecmag.training.planning import choose_method, known_labels, labels_for_language
from ecmag.training.recipes import parse_arguments
from ecmag.training.reporting import announce, push, report, write_card
from ecmag.training.run_folder import RunFolder
from ecmag.training.starting_point import build_model, build_tokenizer
from ecmag.training.stepping import train_in_steps
from ecmag.training.teaching import train_anchored
from ecmag.training.verdict import Verdict, answers_of, score_names


def train(argv: Sequence[str], examples: Examples | None = None) -> None:
    """Train as the flags say, and leave a checkpoint with its model card in --output_dir.

    `examples` are the comments and labels of --train_file, if the caller has read it.
    """
    model_args, data_args, args = parse_arguments(argv)
    start, device = model_args.model_name_or_path, "cpu" if args.use_cpu else None

    with args.main_process_first():
        known = known_labels(start)
        corpus, labels = load_corpus(data_args, seed=args.seed, with_test=args.do_predict, known=known, given=examples)
    labels = labels_for_language(start, corpus, labels)
    args.method = choose_method(start, args.method, has_new_labels=labels != known, comments=len(corpus["train"]))
    has_rival = bool(shared_labels(labels, known))
    folder = RunFolder(model_args, args, corpus)
    checkpoint = folder.open()

    set_seed(args.seed)
    model, encoder_rate = build_model(model_args, labels, args.method)
    if args.encoder_learning_rate is None:
        args.encoder_learning_rate = encoder_rate
    announce(args, corpus, labels, checkpoint)
    tokenizer = _tokenizer(model_args, args, corpus, folder)

    if args.method == "steps":
        held_out = train_in_steps(
            model, tokenizer, corpus, data_args, args, folder=folder.work, checkpoint=checkpoint, has_rival=has_rival
        )
    elif args.should_save:  # the anchored fit needs only one process
        held_out = train_anchored(model, tokenizer, corpus, args, has_new_labels=labels != known)

    if args.should_save:
        before = answers_of(Classifier(start, device=device), held_out.texts, labels) if has_rival else None
        verdict = Verdict(held_out, before, has_new_labels=labels != known)
        if verdict.is_worse:
            model, tokenizer = _unchanged(start)
        with folder.finish() as draft:
            with quiet():
                model.save_pretrained(draft)
            tokenizer.save_pretrained(draft)
            save_graphs(draft)
            scores = {"validation": verdict.scores()}
            if "test" in corpus:
                test = corpus["test"][:]
                answers = answers_of(Classifier(draft, device=device), test["text"], labels)
                scores["test"] = score_names(test["label"], answers)
            write_card(draft, scores, verdict, corpus["train"]["text"][:], model_args, data_args)
        folder.record(scores | {"comparison": verdict.figures()})
        report(args, scores, verdict)
    if args.push_to_hub and args.process_index == 0:
        push(args)
    args.distributed_state.destroy_process_group()


def _tokenizer(model_args: ModelArguments, args: RunArguments, corpus: Corpus, folder: RunFolder) -> ECMAGTokenizer:
    """One process makes the tokenizer, once for the run, since that may mean asking Google."""
    with args.main_process_first(local=args.save_on_each_node):
        if args.should_save and not folder.tokenizer.exists():
            build_tokenizer(model_args, corpus["train"]["text"][:]).save_pretrained(folder.tokenizer)
    return ECMAGTokenizer.from_pretrained(folder.tokenizer)


def _unchanged(name: str) -> tuple[ECMAGForSequenceClassification, ECMAGTokenizer]:
    checkpoint = resolve_checkpoint(name)
    return load_model(checkpoint), load_tokenizer(checkpoint)


if __name__ == "__main__":
    try:
        train(sys.argv[1:])
    except (OSError, ValueError) as error:
        sys.exit(f"ecmag.train: {error}")
