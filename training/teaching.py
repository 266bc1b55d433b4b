"""Teaching a trained model by the anchored fit, with as much leeway as held-out comments bear out."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

import numpy as np
import torch
from torch import Tensor
from tqdm.auto import tqdm

from ecmag.auto import ECMAGForSequenceClassification, ECMAGTokenizer
from ecmag.training.anchoring import AnchoredFit, Leeway
from ecmag.training.arguments import RunArguments
from ecmag.training.calibration import fit_calibration, label_priors
from ecmag.training.corpus import Corpus
from ecmag.training.folds import HeldOut, further_folds, is_clear_gain
from ecmag.training.loss import sparing_targets
from ecmag.training.readings import read

# Chosen on dev comments. The first moves little but n-grams, and so only comments that are like the user's.
# The others are for labels that the user means differently, and for labels that have little to do with the model's.
OWN_LABELS = (Leeway(1.5, 0.05, 0.02, 0.02), Leeway(1.5, 0.3, 1, 1), Leeway(4, 3, 3, 3))
NEW_LABELS = (Leeway(12, 10, 0.01, 3, own_idf=True),)
# They tell weighted F1 to within about 0.03, and the difference between two like models more closely.
ENOUGH_HELD_OUT = 1000
MOVED_FAR = "You use the labels differently from the model, so it moves further, on every kind of comment."


def train_anchored(
    model: ECMAGForSequenceClassification,
    tokenizer: ECMAGTokenizer,
    corpus: Corpus,
    args: RunArguments,
    *,
    has_new_labels: bool,
) -> HeldOut:
    """Train the model in place, in the end on all the comments but a dev split of the user's."""
    config, train, dev = model.config, corpus["train"][:], corpus["validation"][:]
    labels = torch.tensor([config.label2id[label] for label in train["label"] + dev["label"]])
    is_dev = torch.arange(len(labels)) >= len(train["label"])
    pool = torch.ones_like(is_dev) if corpus.is_pooled else ~is_dev
    folds = further_folds(corpus, ENOUGH_HELD_OUT, args.seed)
    parts = [is_dev.nonzero()[:, 0], *map(torch.from_numpy, folds)]
    truths = labels[torch.cat(parts)].numpy()

    config.sure_confidence = None  # or a comment that was taught might never reach the layers that learned it
    with one_thread() if config.encoder_type == "ngram" else nullcontext():
        readings = read(model.to(args.device), tokenizer, train["text"] + dev["text"], progress=not args.disable_tqdm)
    fit = AnchoredFit(model.cpu(), readings)
    absent = sorted(set(range(config.num_labels)) - set(labels[pool].tolist()))
    targets = sparing_targets(labels, fit.logits({}).softmax(1), absent)

    def held_out_logits(leeway: Leeway) -> np.ndarray:
        logits: list[Tensor] = []
        for part in parts:
            logits.append(fit.logits(fit.fit(targets, pool.index_fill(0, part, False), leeway))[part])
            bar.update()
        return torch.cat(logits).numpy()

    chosen, *looser = NEW_LABELS if has_new_labels else OWN_LABELS
    most_fits = (1 + len(looser)) * len(parts) + 1
    bar = tqdm(total=most_fits, desc="Training", unit=" fits", leave=False, disable=args.disable_tqdm)
    with bar, one_thread():
        logits = held_out_logits(chosen)
        for leeway in looser:
            rival = held_out_logits(leeway)
            if not is_clear_gain(logits.argmax(1) == truths, rival.argmax(1) == truths):
                break
            chosen, logits = leeway, rival
        bar.update(most_fits - 1 - bar.n)
        fit.apply(fit.fit(targets, pool, chosen))
    if chosen in looser:
        print(MOVED_FAR, file=sys.stderr)

    if has_new_labels and args.calibrate:
        calibration = fit_calibration(logits, truths, priors=label_priors(labels[pool].numpy(), config.num_labels))
        config.update(calibration._asdict())
        logits = logits + calibration.logit_offsets
    return HeldOut.of(corpus, folds, [config.labels[index] for index in logits.argmax(1)])


@contextmanager
def one_thread() -> Iterator[None]:
    """On work this small, PyTorch's threads wait for each other: with a core busy, a fit takes many times as long."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)
