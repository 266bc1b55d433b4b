"""The settings of preprocessing, as saved in tokenizer_config.json."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields
from typing import Any, Self

from .scripts import LANGUAGES

PRESETS = ("paper", "native", "phonetic", "none")


@dataclass(frozen=True, kw_only=True)
class PreprocessingConfig:
    """A preset and, for the paper's, its language and a switch for each step."""

    preset: str = "none"
    language: str | None = None
    lowercase: bool = True
    emoji_to_words: bool = True
    dictionary_check: bool = True
    normalisation: bool = True
    annotation: bool = True
    hashtag_segmentation: bool = True
    spell_correction: bool = True
    transliteration: bool = True
    other_language_check: bool = True

    def __post_init__(self) -> None:
        if self.preset not in PRESETS:
            raise ValueError(f"Expected a preprocessing preset among {', '.join(PRESETS)}, got {self.preset!r}.")
        if self.language not in (None, *LANGUAGES):
            raise ValueError(f"Expected a language among {', '.join(LANGUAGES)}, got {self.language!r}.")
        for step in STEPS:
            switch = getattr(self, step)
            if not isinstance(switch, bool):
                raise ValueError(f"Expected true or false for the preprocessing step {step}, got {switch!r}.")
            if not switch and self.preset != "paper":
                raise ValueError(f"Only the paper preset has a {step} step to switch off, not {self.preset!r}.")
        if self.transliterates and self.language is None:
            raise ValueError(
                f"The paper preset transliterates, so it needs a language ({', '.join(LANGUAGES)}). "
                "Name one, or switch transliteration off."
            )

    @property
    def transliterates(self) -> bool:
        """Whether romanised words are written in the native script."""
        return self.preset == "paper" and self.transliteration

    @classmethod
    def from_dict(cls, settings: Mapping[str, Any]) -> Self:
        """Read settings, refusing a name that is not one."""
        known = [field.name for field in fields(cls)]
        if unknown := sorted(set(settings) - set(known)):
            raise ValueError(f"Expected preprocessing settings among {', '.join(known)}, got {', '.join(unknown)}.")
        return cls(**settings)

    def to_dict(self) -> dict[str, Any]:
        """The settings that the preset reads."""
        return {name: value for name, value in asdict(self).items() if self.preset == "paper" or name not in STEPS}


STEPS = tuple(field.name for field in fields(PreprocessingConfig) if field.type is bool)
