"""Teaching a trained model by the anchored fit, with as much leeway as held-out comments bear out."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import one_hot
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
ENOUGH_FOR_OFFSETS = 5000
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
    targets = _targets(labels, fit.logits({}).softmax(1), absent)

    def held_out_logits(leeway: Leeway) -> np.ndarray:
        logits: list[Tensor] = []
        for part in parts:
            logits.append(fit.logits(fit.fit(targets[leeway], pool.index_fill(0, part, False), leeway))[part])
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
        fit.apply(fit.fit(targets[chosen], pool, chosen))
    if chosen in looser:
        print(MOVED_FAR, file=sys.stderr)

    if args.calibrate and (has_new_labels or (len(truths) >= ENOUGH_HELD_OUT and not absent)):
        # Offsets change answers on every kind of comment, so a model's own stay unless the comments are many.
        has_offsets = has_new_labels or len(labels) >= ENOUGH_FOR_OFFSETS
        priors = label_priors(labels[pool].numpy(), config.num_labels) if has_offsets else np.ones(config.num_labels)
        offsets, temperature = fit_calibration(logits, truths, priors=priors)
        config.logit_offsets = (np.array(config.logit_offsets or 0) + config.temperature * np.array(offsets)).tolist()
        config.temperature *= temperature
        logits = logits + offsets
    return HeldOut.of(corpus, folds, [config.labels[index] for index in logits.argmax(1)])


def _targets(labels: Tensor, probabilities: Tensor, absent: list[int]) -> dict[Leeway, Tensor]:
    """What each leeway aims at. Labels that no comment has are spared, but for a comment that wrongly got one.

    Only the tightest mends those, since a looser fit would do it by never giving the label again.
    """
    spared = sparing_targets(labels, probabilities, absent)
    is_mistaken = torch.isin(probabilities.argmax(1), torch.tensor(absent))
    mended = torch.where(is_mistaken[:, None], one_hot(labels, spared.shape[1]), spared)
    return dict.fromkeys(OWN_LABELS + NEW_LABELS, spared) | {OWN_LABELS[0]: mended}


@contextmanager
def one_thread() -> Iterator[None]:
    """On work this small, PyTorch's threads wait for each other: with a core busy, a fit takes many times as long."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)
