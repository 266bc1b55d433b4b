"""The CPU time of an epoch that runs the frozen encoder, and of one that reads its cached states.

Takes train.py's flags. Evaluation and saving are not timed.
"""

import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from ecmag.auto import ECMAGTokenizer
from ecmag.training.corpus import load_corpus
from ecmag.training.features import tokenize
from ecmag.training.recipes import parse_arguments
from ecmag.training.starting_point import build_model, build_tokenizer
from ecmag.training.trainer import ECMAGTrainer

ONE_EPOCH = "--num_train_epochs 1 --eval_strategy no --save_strategy no --load_best_model_at_end false --report_to none"


def main(scratch: Path) -> None:
    """Train one epoch each way, on the same batches."""
    flags = [*sys.argv[1:], *ONE_EPOCH.split(), f"--output_dir={scratch}", f"--cache_dir={scratch}"]
    model_args, data_args, args = parse_arguments([*flags, "--max_eval_samples=1"])
    corpus, labels = load_corpus(data_args, seed=args.seed)
    build_tokenizer(model_args, corpus["train"]["text"][:]).save_pretrained(scratch / "tokenizer")
    tokenizer = ECMAGTokenizer.from_pretrained(scratch / "tokenizer")
    splits = tokenize(corpus, tokenizer, labels, data_args, reuse=False)

    seconds = {}
    for way in ("encoding", "cached"):
        trainer = ECMAGTrainer(build_model(model_args, labels)[0], tokenizer, splits, args, folder=scratch)
        if way == "cached":
            trainer.cache_features(data_args.cache, reuse=False)
        start = time.process_time()
        trainer.train()
        seconds[way] = time.process_time() - start
    print(*(f"{way}: {took:.1f} s" for way, took in seconds.items()), sep=", ", end=", ")
    print(f"ratio: {seconds['encoding'] / seconds['cached']:.1f}")


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        main(Path(folder))
