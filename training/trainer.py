"""Trainer, with ECMAG's loss, batches, learning rates and calibration."""

from collections.abc import Callable, Iterator
from copy import copy
from pathlib import Path
from typing import Any

import numpy as np
import torch
from datasets import Dataset
from pyarrow import compute
from torch.utils.data import Sampler
from transformers import EarlyStoppingCallback, PrinterCallback, ProgressCallback, Trainer
from transformers.trainer_utils import PredictionOutput

from ecmag.auto import ECMAGForSequenceClassification, ECMAGTokenizer
from ecmag.checkpoints.loading import quiet
from ecmag.errors import ECMAGError
from ecmag.training.arguments import RunArguments
from ecmag.training.calibration import fit_calibration, label_priors
from ecmag.training.features import Collator, FeatureCache
from ecmag.training.loss import Loss
from ecmag.training.metrics import compute_metrics

BATCHES_SORTED_TOGETHER = 50
# A GPU plans its kernels anew for each length of batch, so it gets few lengths.
GPU_LENGTH_STEP = 8


class LengthGroupedOrder(Sampler[int]):
    """Shuffled batches of like length, which depend on the seed and the epoch alone.

    Trainer's own order changes with the number of processes and on resuming, and ends each epoch on short comments.
    """

    def __init__(self, lengths: list[int], *, batch_size: int, seed: int, epoch: Callable[[], int]) -> None:
        self.lengths, self.batch_size, self.seed, self.epoch = np.array(lengths), batch_size, seed, epoch

    def __len__(self) -> int:
        return len(self.lengths)

    def __iter__(self) -> Iterator[int]:
        generator = np.random.default_rng([self.seed, self.epoch()])
        order, left_over = np.split(generator.permutation(len(self)), [len(self) - len(self) % self.batch_size])
        # A small corpus sorted whole would give the same batches in every epoch.
        span = self.batch_size * np.clip(len(self) // (4 * self.batch_size), 1, BATCHES_SORTED_TOGETHER)
        order = order[np.lexsort((self.lengths[order], np.arange(len(order)) // span))]
        batches = generator.permutation(order.reshape(-1, self.batch_size))
        return iter([*batches.ravel().tolist(), *left_over.tolist()])


class BarAlone(ProgressCallback):
    """The progress bar, without the dictionaries of figures."""

    def on_log(self, *args: Any, **kwargs: Any) -> None:
        pass


class ECMAGTrainer(Trainer):
    """Trains on splits of `input_ids` and `labels`, and keeps its checkpoints and logs in `folder`."""

    def __init__(
        self,
        model: ECMAGForSequenceClassification,
        tokenizer: ECMAGTokenizer,
        splits: dict[str, Dataset],
        args: RunArguments,
        *,
        folder: Path,
    ) -> None:
        # Trainer would upload checkpoints and logs, and write the token into each checkpoint.
        args = copy(args)
        args.output_dir, args.push_to_hub, args.hub_token = str(folder), False, None
        self.splits: dict[str, Any] = dict(splits)
        self.lengths = compute.list_value_length(splits["train"].with_format("arrow")[:]["input_ids"]).to_pylist()
        self.priors = label_priors(splits["train"]["labels"][:], model.config.num_labels)
        self.absent = tuple(sorted(set(range(model.config.num_labels)) - set(splits["train"]["labels"][:])))
        if self.absent:  # nothing here could calibrate those labels again
            model.config.sure_confidence = None
        else:
            model.config.forget_calibration()
        stops_early = args.early_stopping_patience > 0 and args.load_best_model_at_end
        super().__init__(
            model,
            args,
            Collator(tokenizer, pad_to_multiple_of=None if args.use_cpu else GPU_LENGTH_STEP),
            splits["train"],
            splits["validation"],
            compute_loss_func=Loss(
                priors=self.priors,
                absent=self.absent,
                imbalance=args.imbalance,
                label_smoothing=args.label_smoothing_factor,
            ),
            compute_metrics=compute_metrics,
            callbacks=[EarlyStoppingCallback(args.early_stopping_patience)] if stops_early else [],
            optimizer_cls_and_kwargs=_optimizer(model, args),
        )
        if not args.print_logs:
            self.remove_callback(PrinterCallback)
            if self.pop_callback(ProgressCallback):
                self.add_callback(BarAlone)

    def cache_features(self, folder: Path, *, reuse: bool) -> None:
        """If the encoder is a frozen transformer, run it over each split now, and never again."""
        config = self.model.config
        if config.encoder_type == "transformer" and config.trainable_encoder_layers == 0:
            cache = FeatureCache(self.model.base_model.encoder.eval(), self.accelerator, folder=folder, reuse=reuse)
            self.splits = {name: cache.attach(split) for name, split in self.splits.items()}
            self.train_dataset, self.eval_dataset = self.splits["train"], self.splits["validation"]

    def calibrate(self) -> None:
        """Fit the model's prior offsets and temperature on the dev split, if every label was trained."""
        if self.absent:
            return
        outputs = self._predict_finite(self.eval_dataset)
        calibration = fit_calibration(outputs.predictions, outputs.label_ids, priors=self.priors)
        self.model.config.update(calibration._asdict())

    def answers(self, split: str) -> list[str]:
        """The model's label for each comment of a split."""
        labels = self.model.config.labels
        return [labels[index] for index in self._predict_finite(self.splits[split]).predictions.argmax(1)]

    def _predict_finite(self, split: Any) -> PredictionOutput:
        outputs = self.predict(split)
        if not np.isfinite(outputs.predictions).all():
            raise ECMAGError("Training diverged: the model's outputs are not numbers. Lower --learning_rate.")
        return outputs

    def _save_checkpoint(self, *args: Any, **kwargs: Any) -> None:
        with quiet():  # or each epoch prints a progress bar for one file
            super()._save_checkpoint(*args, **kwargs)

    def _get_train_sampler(self, train_dataset: Any = None) -> Sampler | None:
        if self.args.train_sampling_strategy != "group_by_length":
            return super()._get_train_sampler(train_dataset)
        return LengthGroupedOrder(
            self.lengths,
            batch_size=self.get_total_train_batch_size(self.args),
            seed=self.args.seed if self.args.data_seed is None else self.args.data_seed,
            epoch=lambda: int(self.state.epoch),
        )


def _optimizer(model: ECMAGForSequenceClassification, args: RunArguments) -> tuple[type[torch.optim.Optimizer], dict]:
    """The optimiser that `args` names, with a rate of its own for the encoder and no decay for biases and norms."""
    encoder = set(model.base_model.encoder.parameters())
    groups: dict[tuple[float | None, float], list[torch.nn.Parameter]] = {}
    # Trainer logs the first group's rate, so the branches come first.
    for parameter in sorted(model.parameters(), key=encoder.__contains__):
        if parameter.requires_grad:
            rate = args.encoder_learning_rate if parameter in encoder else args.learning_rate
            groups.setdefault((rate, args.weight_decay if parameter.ndim > 1 else 0.0), []).append(parameter)
    optimizer, options = Trainer.get_optimizer_cls_and_kwargs(args, model)
    params = [{"params": group, "lr": rate, "weight_decay": decay} for (rate, decay), group in groups.items()]
    return optimizer, options | {"params": params}
