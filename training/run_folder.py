"""The output folder: the finished model at the top, and the run's own files in `training/`."""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from accelerate.utils import wait_for_everyone
from datasets import DatasetDict
from transformers.trainer_utils import sort_checkpoints

from ecmag.errors import ECMAGError
from ecmag.tables import atomic_output
from ecmag.training.arguments import ModelArguments, RunArguments
from ecmag.training.features import fingerprint

# Flags that start with one of these do not change what is learned, so they may differ on resuming.
INCIDENTAL = (
    *("output_dir", "overwrite_output_dir", "resume_from_checkpoint", "save_", "local_rank", "ddp_", "do_"),
    *("log", "print_logs", "report_to", "run_name", "disable_tqdm", "hub_", "push_to_hub", "calibrate"),
    *("cache_features", "dataloader_num_workers", "dataloader_pin_memory", "per_device_eval_batch_size"),
)


class RunFolder:
    """Decides whether a run starts afresh, resumes or is refused, and deletes no file but a run's own."""

    def __init__(self, model_args: ModelArguments, args: RunArguments, corpus: DatasetDict) -> None:
        self.args, self.path = args, Path(args.output_dir)
        self.work = self.path / "training"
        self.tokenizer = self.work / "tokenizer"
        self._record, self._model_files = self.work / "ecmag-run.json", self.work / "model-files.json"
        settings = {name: value for name, value in args.to_dict().items() if not name.startswith(INCIDENTAL)}
        settings |= asdict(model_args) | {"processes": args.world_size}
        settings["comments"] = fingerprint(corpus["train"][:], corpus["validation"][:])
        self._settings = json.loads(json.dumps(settings, default=str))

    def open(self) -> str | None:
        """Take the folder for this run, and return the checkpoint to resume from, if any."""
        checkpoint = self._last_checkpoint() if not self.args.overwrite_output_dir else None
        self._check(resuming=checkpoint is not None)
        wait_for_everyone()
        if self.args.should_save and not checkpoint:
            for earlier in [*self.work.glob("checkpoint-*"), self.tokenizer, self.work / "runs", self.work / "fold"]:
                shutil.rmtree(earlier, ignore_errors=True)
            self.work.mkdir(parents=True, exist_ok=True)
            (self.work / "results.json").unlink(missing_ok=True)
            _write_json(self._record, self._settings)
        wait_for_everyone()
        return self.args.resume_from_checkpoint or checkpoint

    @contextmanager
    def finish(self) -> Iterator[Path]:
        """Yield a folder to save the model in. Only when that is done does it replace an earlier model."""
        with TemporaryDirectory(dir=self.work) as draft:
            yield Path(draft)
            names, earlier = sorted(file.name for file in Path(draft).iterdir()), _read_json(self._model_files) or []
            # Without its config a folder does not load, so a kill here cannot leave a mixture of two models.
            (self.path / "config.json").unlink(missing_ok=True)
            for file in self.path.iterdir():
                if file.name in earlier:
                    file.unlink()
            _write_json(self._model_files, names)
            for name in sorted(names, key="config.json".__eq__):
                Path(draft, name).replace(self.path / name)

    def record(self, results: dict[str, Any]) -> None:
        """Keep the results, which marks the run as finished."""
        _write_json(self.work / "results.json", results)

    def _check(self, *, resuming: bool) -> None:
        earlier, named = _read_json(self._record), self.args.resume_from_checkpoint
        fix = "Choose another --output_dir, or replace it with --overwrite_output_dir."
        if earlier is None and self.path.exists() and any(self.path.iterdir()):
            raise ECMAGError(f"{self.path} holds files that are not from a training run. Name a new --output_dir.")
        if named and not Path(named, "trainer_state.json").is_file():
            raise ECMAGError(f"{named} is not a whole checkpoint. Leave out --resume_from_checkpoint to use the last.")
        if self.args.overwrite_output_dir:
            if named and Path(named).resolve().is_relative_to(self.work.resolve()):
                raise ECMAGError(f"--overwrite_output_dir would delete {named}. Resume into a new --output_dir.")
        elif (self.work / "results.json").exists() or (self._model_files.exists() and not resuming):
            raise ECMAGError(f"{self.path} already holds a trained model. {fix}")
        elif resuming and earlier != self._settings:
            changed = [name for name, value in self._settings.items() if earlier.get(name) != value]
            raise ECMAGError(
                f"{self.path} holds an unfinished run that differs in: {', '.join(changed)}. "
                f"Repeat its command to resume it. {fix}"
            )

    def _last_checkpoint(self) -> str | None:
        # Trainer writes its state last, so a checkpoint without a readable one was cut off by the kill.
        for folder in reversed(sort_checkpoints(str(self.work))):
            if _read_json(Path(folder, "trainer_state.json")):
                return folder
        return None


def _read_json(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except (FileNotFoundError, json.JSONDecodeError):
        return None


def _write_json(path: Path, content: Any) -> None:
    with atomic_output(path) as draft:
        draft.write_text(json.dumps(content, indent=2) + "\n")
