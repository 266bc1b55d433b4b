"""The fast way to run a model with the n-gram encoder."""

import numpy as np
import torch

from ecmag.auto import ECMAGForSequenceClassification
from ecmag.inference.batching import TokenBackend, all_logits, batches_by_length
from ecmag.inference.words import Alphabet, WordIndex, index_words
from ecmag.ngram_encoder import lay_out

# Both are sized so that a step's arrays stay in the processor's cache.
WORDS_A_STEP, POSITIONS_A_BATCH = 2048, 8192


class WordBackend:
    """Spells, hashes and embeds each distinct word of a call once, and leaves the tokenizer out."""

    def __init__(self, model: ECMAGForSequenceClassification, token_backend: TokenBackend) -> None:
        self.model, self.encoder, self.token_backend = model, model.ecmag.encoder, token_backend
        tokenizer = token_backend.tokenizer
        self.alphabet = Alphabet(tokenizer.get_vocab())
        self.max_characters = tokenizer.model_max_length - tokenizer.num_special_tokens_to_add()

    @torch.inference_mode()
    def __call__(self, texts: list[str]) -> np.ndarray:
        index = index_words(texts)
        vectors, keys = self._embed(index.words)
        config, device = self.model.config, self.model.device
        logits = np.empty((len(texts), 1 + len(config.branches), config.num_labels), np.float32)

        # The tokenizer cuts the few comments that are too long, so that the rule for cutting stands once.
        is_long = self._characters(index) > self.max_characters
        if is_long.any():
            logits[is_long] = self.token_backend([texts[number] for number in np.flatnonzero(is_long)])

        rest = np.flatnonzero(~is_long)
        rows = torch.from_numpy(np.append(0, index.rows + 1)).to(device)
        for batch in batches_by_length(index.counts[rest], POSITIONS_A_BATCH):
            comments = rest[batch]
            starts, counts = (torch.from_numpy(each[comments]).to(device) for each in (index.starts, index.counts))
            positions, mask = lay_out(starts, counts)
            states = self.encoder.arrange(vectors, keys, rows[positions])
            logits[comments] = all_logits(self.model, encoder_states=states, attention_mask=mask).cpu().numpy()
        return logits

    def _embed(self, words: list[str]) -> tuple[torch.Tensor, torch.Tensor]:
        vectors, keys = [], []
        for start in range(0, max(len(words), 1), WORDS_A_STEP):
            characters = torch.from_numpy(self.alphabet.encode(words[start : start + WORDS_A_STEP]))
            step_vectors, step_keys = self.encoder.embed_words(characters.to(self.model.device))
            padding = 1 if start else 0  # only the first step's row of padding is kept
            vectors.append(step_vectors[padding:])
            keys.append(step_keys[padding:])
        return torch.cat(vectors), torch.cat(keys)

    @staticmethod
    def _characters(index: WordIndex) -> np.ndarray:
        sizes = np.fromiter(map(len, index.words), np.int64, len(index.words)) + 1
        totals = np.append(0, sizes[index.rows].cumsum())
        return totals[index.starts + index.counts] - totals[index.starts]
