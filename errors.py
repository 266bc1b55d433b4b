"""Errors that a user can fix."""

from importlib import import_module
from types import ModuleType


class ECMAGError(ValueError):
    """A mistake in the input or the set-up. Its message names the cause and the fix."""


def require_extra(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or say which extra brings it."""
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        raise ECMAGError(
            f"This needs {error.name}, which is not installed. In ECMAG's folder, run: pip install '.[{extra}]'"
        ) from error
