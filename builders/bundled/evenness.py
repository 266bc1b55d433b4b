"""A loss that makes one name, or one word for a group of people, mean the same to a model as any other."""

import torch
from torch import Tensor

from ecmag.builders.bundled.corpus import spell
from ecmag.builders.bundled.optimisation import DEVICE, Runs
from ecmag.builders.bundled.table import OUR_LANGUAGES
from ecmag.builders.bundled.variation import to_native
from ecmag.builders.bundled.written import interchangeable
from ecmag.configuration_ecmag import ECMAGConfig
from ecmag.ngram_encoder import NgramEncoder
from ecmag.preprocessing.scripts import LANGUAGES

WORDS_A_STEP = 400
# A shorter one is too easily transliterated into an everyday word.
SHORTEST_TRANSLITERATED = 5


class Unevenness:
    """The variance of such words' vectors and evidence, in every script. Their signs of a language may differ."""

    def __init__(self, config: ECMAGConfig, characters: list[str]) -> None:
        self.columns, self.kinds = [config.word_size, config.language_size, config.ngram_size, 1], []
        for lists in zip(*map(interchangeable, OUR_LANGUAGES), strict=True):
            words = sorted({word for words in lists for word in words if " " not in word})
            latin = " ".join(word for word in words if word.isascii() and len(word) >= SHORTEST_TRANSLITERATED)
            spelled = spell([*words, *(to_native(name, english_too=True)(latin) for name in LANGUAGES)], characters)
            self.kinds.append(Runs(spelled.characters, spelled.word_lengths))

    def __call__(self, encoder: NgramEncoder) -> Tensor:
        samples = [kind.joined(torch.randint(len(kind.lengths), (WORDS_A_STEP,), device=DEVICE)) for kind in self.kinds]
        vectors = encoder.embed_words(torch.cat(samples))[0][1:]
        words, _, evidence, _ = vectors.view(len(samples), WORDS_A_STEP, -1).var(1).split(self.columns, 1)
        return (words.mean(1) + evidence.mean(1)).sum()
