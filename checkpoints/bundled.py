"""The models that come with the package."""

from pathlib import Path

from ecmag.errors import ECMAGError
from ecmag.preprocessing.scripts import LANGUAGES

MODELS = Path(__file__).parents[1] / "models"
DEFAULT_MODEL, LARGE = "small", "large"
# The n-gram models, which are whole in the package.
BUNDLED_MODELS = (DEFAULT_MODEL, "fire-tamil", "fire-malayalam", "fire-kannada")
# The default model reads every language, so a language's name stands for it.
FOLDER_NAMES = {name: name for name in (*BUNDLED_MODELS, LARGE)} | dict.fromkeys(LANGUAGES, DEFAULT_MODEL)


def is_bundled(name: str) -> bool:
    """Whether a name, in any case, stands for a bundled model."""
    return name.lower() in FOLDER_NAMES


def model_path(name: str = DEFAULT_MODEL) -> str:
    """The folder of a bundled model: an ordinary checkpoint, for the Auto classes and `pipeline`.

    The first call for `large` downloads its encoder.
    """
    if not is_bundled(name):
        raise ECMAGError(f"There is no bundled model named {name!r}. Choose from {', '.join(FOLDER_NAMES)}.")
    if name.lower() == LARGE:
        from ecmag.checkpoints.large import large_checkpoint  # `import ecmag` stays quick

        return str(large_checkpoint(MODELS / LARGE, MODELS / DEFAULT_MODEL))
    return str(MODELS / FOLDER_NAMES[name.lower()])
