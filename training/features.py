"""From comments to model inputs, cached on disk: token ids, and a frozen encoder's states."""

import hashlib
import json
from collections.abc import Iterable
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import torch
from accelerate import Accelerator
from datasets import Dataset, DatasetDict
from torch.nn.utils.rnn import pad_sequence
from tqdm.auto import tqdm
from transformers import BatchEncoding, DataCollatorWithPadding, PreTrainedModel

from ecmag.auto import ECMAGTokenizer
from ecmag.batching import batches_by_length
from ecmag.tables import atomic_output
from ecmag.tables.labels import match_labels
from ecmag.training.arguments import DataArguments

# A shard is what a kill can lose, and what one process encodes at a time.
SHARD_SIZE = 2048
BATCH_TOKENS = 2048

Row = dict[str, Any]


def fingerprint(*parts: Any, buffers: Iterable[Any] = ()) -> str:
    """A name that changes whenever any of the JSON-like `parts`, or of the `buffers`' bytes, does."""
    digest = hashlib.sha256(json.dumps(parts, sort_keys=True).encode())
    for buffer in buffers:
        digest.update(buffer)
    return digest.hexdigest()[:32]


def tokenize(
    corpus: DatasetDict,
    tokenizer: ECMAGTokenizer,
    labels: list[str],
    args: DataArguments,
    *,
    reuse: bool,
    longest: int | None = None,
) -> dict[str, Dataset]:
    """The train and dev splits' token ids and `labels`. The tokenizer must come from a folder of its own."""
    longest = longest and min(longest, tokenizer.model_max_length)
    # The saved files hold the tokenizer's vocabulary, settings, resources and code.
    files = (file.read_bytes() for file in sorted(Path(tokenizer.name_or_path).iterdir()))
    key = fingerprint([version(library) for library in ("ekphrasis", "emoji", "tokenizers")], buffers=files)
    args.cache.mkdir(parents=True, exist_ok=True)
    args.cache.chmod(0o700)  # comments can be read back from it
    splits = {}
    for name in ("train", "validation"):
        split = corpus[name]
        split_key = fingerprint(key, longest, split["text"][:])
        tokens = split.map(
            lambda texts: tokenizer(texts, truncation=True, max_length=longest, return_attention_mask=False),
            input_columns="text",
            remove_columns=split.column_names,
            batched=True,
            num_proc=args.preprocessing_num_workers,
            cache_file_name=str(args.cache / f"tokens-{split_key}.arrow"),
            new_fingerprint=split_key,
            load_from_cache_file=reuse,
            desc=f"Tokenizing {name}",
        )
        splits[name] = tokens.add_column("labels", match_labels(split["label"][:], labels))
    return splits


class FeatureCache:
    """A frozen encoder's states, in float16 shards that are named after all that they depend on."""

    def __init__(self, encoder: PreTrainedModel, accelerator: Accelerator, *, folder: Path, reuse: bool) -> None:
        self.encoder, self.accelerator, self.folder, self.reuse = encoder, accelerator, folder, reuse
        weights = (tensor.cpu().contiguous().numpy() for tensor in encoder.state_dict().values())
        self.key = fingerprint(encoder.config.to_diff_dict(), accelerator.mixed_precision, buffers=weights)

    def attach(self, split: Dataset) -> list[Row]:
        """The split's rows, each with `encoder_states` that are read from disk when used."""
        rows = split.to_list()
        shards = [rows[start : start + SHARD_SIZE] for start in range(0, len(rows), SHARD_SIZE)]
        share = shards[self.accelerator.process_index :: self.accelerator.num_processes]
        missing = [shard for shard in share if not (self.reuse and self._path(shard).exists())]
        quiet = not (missing and self.accelerator.is_local_main_process)
        with tqdm(total=sum(map(len, missing)), desc="Encoding", unit=" comments", disable=quiet) as progress:
            for shard in missing:
                self._encode(shard, progress)
            self.accelerator.wait_for_everyone()
            for shard in shards:
                if not self._path(shard).exists():  # another machine's share, where the cache is not shared
                    self._encode(shard, progress)
                states = np.asarray(np.load(self._path(shard), mmap_mode="r"))
                ends = np.cumsum([len(row["input_ids"]) for row in shard])
                for row, own in zip(shard, np.split(states, ends[:-1]), strict=True):
                    row["encoder_states"] = own
        return rows

    def _path(self, shard: list[Row]) -> Path:
        return self.folder / f"states-{fingerprint(self.key, [row['input_ids'] for row in shard])}.npy"

    @torch.no_grad()
    def _encode(self, shard: list[Row], progress: tqdm) -> None:
        comments = [torch.tensor(row["input_ids"]) for row in shard]
        states: dict[int, torch.Tensor] = {}
        with self.accelerator.autocast():
            for batch in batches_by_length(np.array([len(ids) for ids in comments]), BATCH_TOKENS):
                padding = self.encoder.config.pad_token_id
                ids = pad_sequence([comments[index] for index in batch], True, padding).to(self.encoder.device)
                encoded = self.encoder(ids, attention_mask=(ids != padding).long()).last_hidden_state.half().cpu()
                states |= {index: row[: len(comments[index])] for index, row in zip(batch, encoded, strict=True)}
                progress.update(len(batch))
        with atomic_output(self._path(shard)) as draft:
            np.save(draft, torch.cat([states[index] for index in range(len(shard))]).numpy())


class Collator(DataCollatorWithPadding):
    """Pads a batch, with its cached encoder states if it has them."""

    def __call__(self, rows: list[Row]) -> BatchEncoding:
        batch = super().__call__([{name: row[name] for name in row if name != "encoder_states"} for row in rows])
        if "encoder_states" in rows[0]:
            mask, states = batch["attention_mask"].numpy(), np.concatenate([row["encoder_states"] for row in rows])
            padded = np.zeros((*mask.shape, states.shape[1]), states.dtype)
            padded[mask == 1] = states
            batch["encoder_states"] = torch.from_numpy(padded)
        return batch
