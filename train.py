"""Train ECMAG: `accelerate launch train.py --help`, or without a clone, `accelerate launch -m ecmag.train --help`."""

import sys
from collections.abc import Sequence

from transformers import set_seed

from ecmag.auto import ECMAGTokenizer
from ecmag.checkpoints.saving_graphs import save_graphs
from ecmag.training.corpus import load_corpus
from ecmag.training.features import tokenize
from ecmag.training.low_rank import merge_low_rank
from ecmag.training.recipes import parse_arguments
from ecmag.training.reporting import announce, push, report, write_card
from ecmag.training.run_folder import RunFolder
from ecmag.training.starting_point import build_model, build_tokenizer
from ecmag.training.trainer import ECMAGTrainer


def train(argv: Sequence[str]) -> None:
    """Train as the flags say, and leave a checkpoint with its model card in --output_dir."""
    model_args, data_args, args = parse_arguments(argv)

    with args.main_process_first():
        corpus, labels = load_corpus(data_args, seed=args.seed, with_test=args.do_predict)
    folder = RunFolder(model_args, args, corpus)
    checkpoint = folder.open()

    set_seed(args.seed)
    model, encoder_rate = build_model(model_args, labels)
    if args.encoder_learning_rate is None:
        args.encoder_learning_rate = encoder_rate
    announce(args, corpus, model.config.labels, checkpoint)

    # One process makes the tokenizer, once for the run, since that may mean asking Google.
    with args.main_process_first(local=args.save_on_each_node):
        if args.should_save and not folder.tokenizer.exists():
            build_tokenizer(model_args, corpus["train"]["text"][:]).save_pretrained(folder.tokenizer)
    tokenizer = ECMAGTokenizer.from_pretrained(folder.tokenizer)
    with args.main_process_first():
        reuse = not (data_args.overwrite_cache and args.local_process_index == 0)
        splits = tokenize(corpus, tokenizer, model.config.labels, data_args, reuse=reuse)

    trainer = ECMAGTrainer(model, tokenizer, splits, args, folder=folder.work)
    if args.cache_features:
        trainer.cache_features(data_args.cache, reuse=not data_args.overwrite_cache)
    trainer.train(resume_from_checkpoint=checkpoint)
    merge_low_rank(model.ecmag.encoder)
    if args.calibrate:
        trainer.calibrate()
    scores = trainer.score()

    if args.should_save:
        with folder.finish(scores) as draft:
            model.save_pretrained(draft)
            tokenizer.save_pretrained(draft)
            save_graphs(draft)
            write_card(draft, scores, corpus["train"]["text"][:], model_args, data_args)
        report(args, scores)
    if args.push_to_hub and trainer.is_world_process_zero():
        push(args)
    trainer.accelerator.end_training()


if __name__ == "__main__":
    try:
        train(sys.argv[1:])
    except (OSError, ValueError) as error:
        sys.exit(f"ecmag.train: {error}")
