"""Learn which language a comment in Latin letters is in: `python -m ecmag.builders.romanised_languages DATA`."""

import argparse
from functools import cache
from itertools import chain

import numpy as np
import pandas as pd
from scipy.sparse import csr_matrix
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC

from ecmag.builders.data import DataFolder
from ecmag.preprocessing.native_language import BUCKETS, GUESSES, LATIN_WORD, buckets, native_script
from ecmag.preprocessing.preprocessing_files import LANGUAGE_WEIGHTS, RESOURCES

# The weights are stored as whole numbers up to this, which loses nothing on dev and compresses well.
LARGEST_WEIGHT = 63


def examples(table: pd.DataFrame) -> tuple[csr_matrix, np.ndarray]:
    """The n-gram counts of the comments in Latin letters, and each one's place among the guesses."""
    table = table[table.text.map(native_script).isna() & table.text.str.contains("[a-zA-Z]")]
    hashed = cache(buckets)
    rows = [list(chain.from_iterable(map(hashed, LATIN_WORD.findall(text.lower())))) for text in table.text]
    columns, ends = np.fromiter(chain.from_iterable(rows), np.int32), np.cumsum([0, *map(len, rows)])
    counts = csr_matrix((np.ones(len(columns)), columns, ends), shape=(len(rows), BUCKETS))
    counts.sum_duplicates()
    return normalize(counts), np.array([GUESSES.index(name if name in GUESSES else None) for name in table.language])


def main() -> None:
    """Write the weights into the package, and print each language's recall on dev."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=DataFolder, help="the data folder")
    data = parser.parse_args().data

    # With no intercept, a comment's length cannot change its answer, so the guesser only has to add weights up.
    svm = LinearSVC(C=0.5, fit_intercept=False, class_weight="balanced", tol=0.01, random_state=0)
    weights = svm.fit(*examples(data.labelled("train"))).coef_.T
    weights = np.round(weights * LARGEST_WEIGHT / np.abs(weights).max()).astype(np.int8)
    np.savez_compressed(RESOURCES / LANGUAGE_WEIGHTS, weights=weights)

    counts, answers = examples(data.labelled("dev"))
    guesses = (counts @ weights).argmax(1)
    for place, language in enumerate(GUESSES):
        print(f"{language or 'any other'}: {np.mean(guesses[answers == place] == place):.3f}")


if __name__ == "__main__":
    main()
