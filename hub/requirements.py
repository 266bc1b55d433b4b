"""What a published repo asks its host to install."""

import re
from collections.abc import Collection
from importlib.metadata import requires

from ecmag.preprocessing.preprocessing_config import PreprocessingConfig

# The light path's other needs come with the host's transformers, and a newer NumPy could break the host's libraries.
ENDPOINT_PACKAGES = ("emoji", "ftfy", "onnxruntime")


def model_packages(preprocessing: PreprocessingConfig) -> list[str]:
    """The packages that a checkpoint's own code needs. The rest of its imports come with transformers."""
    return [
        "torch",
        "transformers",
        "emoji",
        "ftfy",
        *(["ekphrasis"] if preprocessing.preset in ("paper", "native") else []),
    ]


def requirements_text(*, packages: Collection[str] | None = None, extra: str | None = None) -> str:
    """ECMAG's own requirements, with those of an extra, or narrowed to some packages, as a requirements.txt."""
    lines = []
    for requirement in requires("ecmag") or []:
        line, _, marker = requirement.partition(";")
        if marker.strip() in ("", f'extra == "{extra}"') and (
            packages is None or re.split(r"[<>=]", line)[0] in packages
        ):
            lines.append(f"{line.strip()}\n")
    return "".join(lines)
