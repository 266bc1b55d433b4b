"""What only the paper preset imports."""

# transformers demands every import in a checkpoint's code that is outside a `try`, whether it runs or not.
try:
    from ekphrasis.classes.exmanager import ExManager
    from ekphrasis.classes.segmenter import Pdist, Segmenter
    from ekphrasis.classes.spellcorrect import SpellCorrector
    from emoji import demojize
except ModuleNotFoundError as error:
    raise ImportError(
        f"The paper's preprocessing needs {error.name}, which is not installed. Run: pip install ekphrasis emoji"
    ) from error

__all__ = ["ExManager", "Pdist", "Segmenter", "SpellCorrector", "demojize"]
