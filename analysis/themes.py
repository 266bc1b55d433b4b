"""What sets the comments with one label apart from the rest: their subjects, with counts and quotes."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from ecmag.analysis.lexicon import TOKEN, Word, read_word
from ecmag.analysis.quotes import QUOTE_LENGTH, shorten
from ecmag.analysis.spellings import join_spellings
from ecmag.inference.words import spans
from ecmag.preprocessing.repair import repair

# An English word in these comments is usually a subject. Another may be a verb that the lexicon lacks.
FEWEST_COMMENTS, FEWEST_IF_NOT_ENGLISH = 3, 4
# A theme is at least this much commoner under its label than chance would have it.
LEAST_LIFT = 1.15
# Where nearly every comment has one label, there is little to set it apart from, and its commonest subjects win.
HIGHEST_CHANCE = 0.7
# Two words are one phrase, and two themes one theme, if they share this much of their comments.
OVERLAP = 0.5
CANDIDATES = 40
SPELLINGS_SHOWN = 6
NO_SUBJECT = -1


class Subjects:
    """The subjects in some comments. Token `i` was typed as `typed[tokens[i]]`, in the comment `places[i]`."""

    def __init__(self, texts: Sequence[str], probabilities: np.ndarray) -> None:
        self.texts, self.probabilities = texts, probabilities
        numbers: dict[str, int] = {}
        tokens, lengths = [], []
        for text in texts:
            found = TOKEN.findall(repair(text))
            lengths.append(len(found) + 1)
            tokens += [numbers.setdefault(typed, len(numbers)) for typed in (*found, "\n")]
        self.typed, self.tokens = list(numbers), np.array(tokens, np.int32)
        self.lengths = np.array(lengths, int)
        self.starts = self.lengths.cumsum() - self.lengths
        self.places = np.repeat(np.arange(len(texts), dtype=np.int32), self.lengths)
        self.subjects = self._number_subjects()[self.tokens]

    def themes(self, rows: list[int], label: int, *, most: int, quotes: int) -> list[dict[str, Any]]:
        """The themes of the comments that have `label`, among those at `rows`."""
        tokens = spans(self.starts[rows], self.lengths[rows])
        tokens = tokens[self.subjects[tokens] != NO_SUBJECT]
        has_label = self.probabilities[self.places[tokens]].argmax(1) == label
        own, themes = tokens[has_label], []
        shown: list[set[int]] = []
        named: set[int] = set()
        quoted: list[int] = []
        for subject in self._rank(tokens, has_label):
            uses = own[self.subjects[own] == subject]
            comments = set(self.places[uses].tolist())
            phrases = self._phrases(uses)
            name = set(self.subjects[phrases[0][0]].tolist())
            if not name <= named and all(len(comments & other) <= OVERLAP * len(comments) for other in shown):
                shown.append(comments)
                named |= name
                spellings = [typed for phrase in phrases for typed in self._commonest(phrase)][:SPELLINGS_SHOWN]
                picked = self._typical(own[np.isin(self.places[own], self.places[uses])], label, quoted)[:quotes]
                quoted += picked
                themes.append(
                    {
                        "theme": spellings[0],
                        "comments": len(comments),
                        "spellings": spellings,
                        "quotes": [shorten(self.texts[comment]) for comment in picked],
                    }
                )
                if len(themes) == most:
                    break
        return themes

    def _number_subjects(self) -> np.ndarray:
        words = list(map(read_word, self.typed))
        counts: Counter[Word] = Counter()
        for word, count in zip(words, np.bincount(self.tokens).tolist(), strict=True):
            counts[word] += count
        names = join_spellings(counts)
        numbers = {name: number for number, name in enumerate(dict.fromkeys(names.values()))}
        self.fewest = np.array([FEWEST_COMMENTS if name.is_english else FEWEST_IF_NOT_ENGLISH for name in numbers])
        return np.array([numbers[names[word]] if word in names else NO_SUBJECT for word in words], np.int32)

    def _rank(self, tokens: np.ndarray, has_label: np.ndarray) -> np.ndarray:
        """Subjects, by how many comments have them and how far that is above chance."""
        if not has_label.any():
            return tokens[:0]
        _, firsts = np.unique(self.subjects[tokens].astype(np.int64) << 32 | self.places[tokens], return_index=True)
        subjects, has_label = self.subjects[tokens[firsts]], has_label[firsts]
        # Chance goes by words and not by comments, since complaints are longer than praise.
        expected = np.bincount(subjects) * min(has_label.mean(), HIGHEST_CHANCE)
        found = np.bincount(subjects, has_label)
        able = np.flatnonzero((found >= self.fewest[: len(found)]) & (found >= LEAST_LIFT * expected))
        # The root favours the large theme over the small and pure one.
        scores = found[able] * np.sqrt(np.log(found[able] / expected[able]))
        return able[np.argsort(-scores, kind="stable")[:CANDIDATES]]

    def _phrases(self, uses: np.ndarray) -> list[np.ndarray]:
        """A subject's uses as rows of tokens: with any neighbour that it is mostly found with, and then alone."""
        for step in (1, -1):
            neighbours = self.subjects[uses + step]
            counts = np.bincount(neighbours[neighbours != NO_SUBJECT], minlength=1)
            if counts.max() >= max(OVERLAP * len(uses), FEWEST_COMMENTS):
                paired = neighbours == counts.argmax()
                return [np.sort(uses[paired, None] + [0, step]), uses[~paired, None]]
        return [uses[:, None]]

    def _commonest(self, phrases: np.ndarray) -> list[str]:
        """Distinct phrases, each in the letter case that it has most often."""
        typed = Counter(" ".join(map(self.typed.__getitem__, phrase)) for phrase in self.tokens[phrases].tolist())
        cases: dict[str, str] = {}
        counts: Counter[str] = Counter()
        for phrase, count in typed.most_common():
            counts[cases.setdefault(phrase.lower(), phrase)] += count
        return [phrase for phrase, _ in counts.most_common()]

    def _typical(self, tokens: np.ndarray, label: int, quoted: list[int]) -> list[int]:
        """Comments, best first: not yet quoted, sure of their label, easy to read, and in the words of the others."""
        comments, places = np.unique(self.places[tokens], return_inverse=True)
        _, subjects, uses = np.unique(self.subjects[tokens], return_inverse=True, return_counts=True)
        typicality = np.bincount(places, np.log(uses)[subjects]) / (np.bincount(places) + 2)
        lengths = np.array([len(self.texts[comment]) for comment in comments])
        # A few words say too little, and a comment that must be cut may lose its point.
        fit = np.minimum(np.minimum(lengths / 50, QUOTE_LENGTH / lengths), 1)
        scores = self.probabilities[comments, label] ** 3 * fit**2 * np.sqrt(typicality)
        return comments[np.lexsort([-scores, np.isin(comments, quoted)])].tolist()
