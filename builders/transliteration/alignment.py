"""Learns, by expectation-maximisation, which sounds each Latin letter of a word stands for."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

MOST_SOUNDS = 2  # a letter stands for no sound (the h of th), for one, or for two (x)
ITERATIONS = 8
SAMPLE_SIZE = 20_000


class Lattice:
    """Every alignment of some words that have the same number of letters and the same number of sounds."""

    def __init__(self, words: Sequence[tuple[str, str]], sound_ids: dict[str, int]) -> None:
        self.words = words
        base = len(sound_ids) + 1
        letters = np.array([list(roman.encode()) for roman, _ in words]).T - ord("a")
        sounds = np.array([[sound_ids[sound] for sound in native] for _, native in words]).T
        self.letters = letters * base**MOST_SOUNDS
        # runs[size][start, word] numbers the run of that many sounds.
        self.runs = [np.zeros((len(sounds) + 1, len(words)), int)]
        for size in range(MOST_SOUNDS):
            self.runs.append(self.runs[-1][:-1] * base + sounds[size:])

    def add_expected_counts(self, probabilities: np.ndarray, counts: np.ndarray) -> None:
        """Count each pair by the probability that the alignment uses it (forward-backward)."""
        forward = np.zeros((len(self.letters) + 1, *self.runs[0].shape))
        forward[0, 0] = 1
        for at, letter in enumerate(self.letters):
            for size, runs in enumerate(self.runs):
                forward[at + 1, size:] += forward[at, : len(runs)] * probabilities[letter + runs]
        backward = np.zeros_like(forward[0])
        backward[-1] = 1 / np.maximum(forward[-1, -1], 1e-200)
        for at, letter in reversed(list(enumerate(self.letters))):
            earlier = np.zeros_like(backward)
            for size, runs in enumerate(self.runs):
                onward = probabilities[letter + runs] * backward[size:]
                np.add.at(counts, (letter + runs).ravel(), (forward[at, : len(runs)] * onward).ravel())
                earlier[: len(runs)] += onward
            backward = earlier

    def best_alignments(self, scores: np.ndarray) -> list[list[str]]:
        """Each word's likeliest pairs (Viterbi), but for words that have no alignment."""
        best = np.full(self.runs[0].shape, -np.inf)
        best[0] = 0
        choices = []
        for letter in self.letters:
            options = np.full((len(self.runs), *best.shape), -np.inf)
            for size, runs in enumerate(self.runs):
                options[size, size:] = best[: len(runs)] + scores[letter + runs]
            best = options.max(axis=0)
            choices.append(options.argmax(axis=0))
        cuts = [np.full(len(self.words), len(best) - 1)]
        for sizes in reversed(choices):
            cuts.append(cuts[-1] - sizes[cuts[-1], np.arange(len(self.words))])
        return [
            [letter + native[cut[at] : cut[at + 1]] for at, letter in enumerate(roman)]
            for (roman, native), cut, score in zip(self.words, np.array(cuts[::-1]).T.tolist(), best[-1], strict=True)
            if score > -np.inf
        ]


def align(words: Sequence[tuple[str, str]]) -> list[list[str]]:
    """Split each (letters, sounds) word into pairs: strings of one letter followed by its sounds."""
    inventory = sorted({sound for _, native in words for sound in native})
    sound_ids = {sound: number for number, sound in enumerate(inventory, start=1)}
    base = len(sound_ids) + 1
    probabilities = np.tile(np.where(np.arange(base**MOST_SOUNDS) < base, 1, 0.01), 26)
    sample = _lattices(words[:: 1 + len(words) // SAMPLE_SIZE], sound_ids)
    for _ in range(ITERATIONS):
        counts = np.full_like(probabilities, 1e-3)
        for lattice in sample:
            lattice.add_expected_counts(probabilities, counts)
        probabilities = counts / counts.sum()
    # Whole numbers add up exactly, so that ties (which a of aa is silent?) always break the same way.
    scores = np.round(100 * np.log(probabilities))
    return [pairs for lattice in _lattices(words, sound_ids) for pairs in lattice.best_alignments(scores)]


def _lattices(words: Sequence[tuple[str, str]], sound_ids: dict[str, int]) -> list[Lattice]:
    by_shape = defaultdict(list)
    for roman, native in words:
        by_shape[len(roman), len(native)].append((roman, native))
    return [Lattice(group, sound_ids) for group in by_shape.values()]
