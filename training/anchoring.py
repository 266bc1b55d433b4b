"""The anchored fit: the output layers and the n-gram table, under a penalty for moving from where they started.

The penalty is fixed while each comment adds to the loss, so a few comments move a model a little, and many a lot.
"""

from typing import NamedTuple, cast

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy, pad

from ecmag.auto import ECMAGForSequenceClassification
from ecmag.output_layers import follow_language
from ecmag.training.readings import Readings

# For L-BFGS. Held-out scores have settled by then.
ITERATIONS, HISTORY = 25, 6

# What is added to each of the output layers' weights, by its name, and to the rows in use of the n-gram TABLE.
Changes = dict[str, Tensor]
TABLE = "table"


class Leeway(NamedTuple):
    """How far each part is expected to move a comment's logits: the standard deviations of a Gaussian prior."""

    ngrams: float
    heads: float
    fusion: float
    biases: float
    # As in TF-IDF, a rare n-gram has more. This counts rarity in the user's comments, not in the model's own.
    own_idf: bool = False


class AnchoredFit:
    """Fits changes to a model on any of the comments that it has read. Only `apply` touches the model."""

    def __init__(self, model: ECMAGForSequenceClassification, readings: Readings) -> None:
        self.model, self.readings, self.evidence = model, readings, readings.evidence
        self.start = {name: weight.detach().clone() for name, weight in model.classifier.named_parameters()}
        self.sizes = [head.in_features for head in model.heads.values()]

    def fit(self, targets: Tensor, rows: Tensor, leeway: Leeway) -> Changes:
        """The likeliest changes, given the `targets` of only those comments that `rows` marks."""
        units = self._units(leeway, rows)
        steps = {name: torch.zeros_like(unit, requires_grad=True) for name, unit in units.items()}
        optimizer = torch.optim.LBFGS(
            steps.values(), max_iter=ITERATIONS, history_size=HISTORY, line_search_fn="strong_wolfe"
        )

        def loss() -> Tensor:
            optimizer.zero_grad()
            changes = {name: units[name] * step for name, step in steps.items()}
            shifts = self._shifts(changes).requires_grad_()
            misfit = cross_entropy(self._logits(changes, shifts)[rows], targets[rows], reduction="sum")
            total = misfit + sum(step.square().sum() for step in steps.values()) / 2
            total.backward()
            if self.evidence:  # autograd would sort the entries anew each time
                shifts_grad, table_grad = cast(Tensor, shifts.grad), cast(Tensor, steps[TABLE].grad)
                table_grad += units[TABLE] * (self.evidence.to_buckets @ shifts_grad)
            return total.detach()

        optimizer.step(loss)
        return {name: units[name] * step.detach() for name, step in steps.items()}

    def logits(self, changes: Changes) -> Tensor:
        """What the model would give every comment, with these changes."""
        return self._logits(changes, self._shifts(changes))

    @torch.no_grad()
    def apply(self, changes: Changes) -> None:
        """Make the changes to the model."""
        for name, weight in self.model.classifier.named_parameters():
            weight += changes[name]
        if self.evidence:
            self.model.ecmag.encoder.ngram_embeddings.weight[self.evidence.buckets, :-1] += changes[TABLE]

    @torch.no_grad()
    def _units(self, leeway: Leeway, rows: Tensor) -> Changes:
        """Each weight's standard deviation. A layer's is divided by the length of what it reads."""
        features = self.readings.features[rows]
        votes = self.model.classifier(features, chooses_one_label=True)[1].flatten(1)
        scales = {"fusion.weight": leeway.fusion / _length(votes)}
        for name, part in zip(self.model.heads, features.split(self.sizes, 1), strict=True):
            scales[f"heads.{name}.weight"] = leeway.heads / _length(part)
        units = {name: torch.full_like(weight, scales.get(name, leeway.biases)) for name, weight in self.start.items()}
        if self.evidence:
            idf = self.evidence.idf_among(rows) if leeway.own_idf else self.evidence.model_idf
            units[TABLE] = leeway.ngrams * idf[:, None].repeat(1, self.model.config.ngram_size)
        return units

    def _shifts(self, changes: Changes) -> Tensor:
        """How every comment's features move, where they are the n-gram branch's."""
        if self.evidence and TABLE in changes:
            return self.evidence.to_comments @ changes[TABLE].detach()
        return torch.zeros(0)

    def _logits(self, changes: Changes, shifts: Tensor) -> Tensor:
        config, features, languages = self.model.config, self.readings.features, self.readings.languages
        if TABLE in changes:
            place = config.branches.index("ngram")
            features = features + pad(shifts, (sum(self.sizes[:place]), sum(self.sizes[place + 1 :])))
        weights = {name: weight + changes.get(name, 0) for name, weight in self.start.items()}
        logits, _ = torch.func.functional_call(self.model.classifier, weights, features, {"chooses_one_label": True})
        if languages is not None and "other_language" in config.labels:
            logits = follow_language(logits, languages, config)
        return (logits + logits.new_tensor(config.logit_offsets or 0)) / config.temperature


def _length(vectors: Tensor) -> float:
    """The root of the mean squared length, or 1 if that is less."""
    return max(1.0, vectors.square().sum(1).mean().sqrt().item())
