"""What every reader of a checkpoint must agree on. It imports nothing, so that scoring can do without transformers."""

FORMAT_VERSION = 2
# Their ids in an n-gram model's vocabulary of characters.
UNKNOWN, WORD_START = 3, 4


def check_format(version: int) -> None:
    """Refuse a checkpoint from a later release."""
    if version > FORMAT_VERSION:
        raise ValueError(
            f"This checkpoint has format version {version}, and this release of ECMAG reads up to "
            f"version {FORMAT_VERSION}. Upgrade ECMAG."
        )
