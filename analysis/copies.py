"""Telling comments that were copied and pasted."""

import re
import string
from collections.abc import Iterable
from hashlib import blake2b

import numpy as np

# In UTF-8: emoji, other signs, and variation selectors.
SIGNS = re.compile(rb"\xf0\x9f..|\xe2..|\xef\xb8.", re.DOTALL)
SPACING = (string.whitespace + string.punctuation).encode()


def fingerprints(texts: Iterable[str]) -> np.ndarray:
    """An evenly spread number for each comment, the same whatever its letter case, spaces, punctuation and emoji."""
    plain = (text.encode(errors="replace").lower().translate(None, SPACING) for text in texts)
    digests = [blake2b(SIGNS.sub(b"", text) or text, digest_size=8).digest() for text in plain]
    return np.frombuffer(b"".join(digests), "<u8")


def count_copies(read: Iterable[np.ndarray]) -> int:
    """How many comments repeat an earlier one, given their fingerprints. It takes 8 bytes for each, twice."""
    every = np.concatenate(list(read))
    every.sort()
    return int(np.count_nonzero(every[1:] == every[:-1]))
