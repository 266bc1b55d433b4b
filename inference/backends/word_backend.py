"""The fast way to run a model with the n-gram encoder."""

import numpy as np
import torch

from ecmag.auto import ECMAGForSequenceClassification, ECMAGTokenizer
from ecmag.inference.backends.batching import all_logits, batches_by_length, in_order
from ecmag.inference.backends.outputs import Outputs
from ecmag.inference.words import Alphabet, SpelledWords, WordIndex, index_words, spans
from ecmag.ngram_encoder import lay_out
from ecmag.preprocessing.phonetic import has_letters, speller

# Both are sized so that a step's arrays stay in the processor's cache.
WORDS_A_STEP, POSITIONS_A_BATCH = 2048, 16_384


class WordBackend:
    """Spells, hashes and embeds each distinct word of a call once, and leaves the tokenizer out."""

    def __init__(self, model: ECMAGForSequenceClassification, tokenizer: ECMAGTokenizer) -> None:
        self.model, self.encoder, self.device = model, model.ecmag.encoder, model.device
        self.speller = speller(tokenizer.preprocessing_version)
        self.alphabet = Alphabet(tokenizer.get_vocab())
        self.max_characters = tokenizer.model_max_length - tokenizer.num_special_tokens_to_add()

    @torch.inference_mode()
    def __call__(self, texts: list[str]) -> Outputs:
        index = index_words(texts, self.speller)
        lettered = np.append(0, np.array(list(map(has_letters, index.words)), bool)[index.rows].cumsum())
        has_words = lettered[index.starts + index.counts] > lettered[index.starts]
        words, index, long = _truncate(self.alphabet.encode(index.words), index, self.max_characters)
        cut = np.array(list(map(self.speller.cuts, texts)))
        cut[long] = True
        vectors, keys = self._embed(words)
        rows, starts, counts = map(self._tensor, (np.append(0, index.rows + 1), index.starts, index.counts))
        batches, logits = list(batches_by_length(index.counts, POSITIONS_A_BATCH)), []
        for batch in map(self._tensor, batches):
            positions, mask = lay_out(starts[batch], counts[batch])
            states = self.encoder.arrange(vectors, keys, rows[positions])
            results = all_logits(self.model, encoder_states=states, attention_mask=mask)
            logits.append([part.cpu().numpy() for part in results])
        return Outputs(*in_order(logits, batches), has_words, cut)

    def _embed(self, words: SpelledWords) -> tuple[torch.Tensor, torch.Tensor]:
        steps = np.split(words.characters, words.bounds[WORDS_A_STEP:-1:WORDS_A_STEP])
        vectors, keys = zip(*(self.encoder.embed_words(self._tensor(step)) for step in steps), strict=True)
        return _join(vectors), _join(keys)

    def _tensor(self, array: np.ndarray) -> torch.Tensor:
        return torch.from_numpy(array).to(self.device)


def _join(steps: tuple[torch.Tensor, ...]) -> torch.Tensor:
    """Every step opens with a row of padding, of which the first is kept."""
    return torch.cat([steps[0], *(step[1:] for step in steps[1:])])


def _truncate(words: SpelledWords, index: WordIndex, limit: int) -> tuple[SpelledWords, WordIndex, np.ndarray]:
    """Cut comments after `limit` ids, as the tokenizer does. What is left of a word that is cut becomes a new word."""
    offsets = np.append(0, np.diff(words.bounds)[index.rows].cumsum())
    long = np.flatnonzero(offsets[index.starts + index.counts] - offsets[index.starts] > limit)
    if not len(long):
        return words, index, long
    ends = offsets[index.starts[long]] + limit
    last = offsets.searchsorted(ends) - 1
    stumps = words.characters[spans(words.bounds[index.rows[last]], ends - offsets[last])]
    index.rows[last] = len(index.words) + np.arange(len(long))
    index.counts[long] = last + 1 - index.starts[long]
    return SpelledWords(np.append(words.characters, stumps)), index, long
