"""Records within records, as JSON and Parquet have them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

DEEPEST = 6
Keys = tuple[str, ...]  # those that lead to a value


def leaves(value: Any, above: Keys = ()) -> Iterator[tuple[Keys, Any]]:
    """Whatever is in a value and is not a record itself."""
    if isinstance(value, dict) and len(above) < DEEPEST:
        for key, cell in value.items():
            yield from leaves(cell, (*above, key))
    else:
        yield above, value


def gather(values: Iterable[Any]) -> dict[Keys, list[Any]]:
    """The leaves of many values, by their keys."""
    found = defaultdict(list)
    for value in values:
        for keys, cell in leaves(value):
            found[keys].append(cell)
    return found


def dig(value: Any, keys: Keys) -> Any:
    """What these keys lead to, if anything."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value
