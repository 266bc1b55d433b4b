"""Transliteration by Google Translate, as in the paper. It runs only on request, while a corpus is prepared."""

import asyncio
from collections.abc import Iterable
from typing import TYPE_CHECKING

import regex
from tqdm.auto import tqdm

from ecmag.errors import ECMAGError, require_extra

if TYPE_CHECKING:
    from ecmag.preprocessing.tokenization_ecmag import ECMAGTokenizer

GO_OFFLINE = "Try again later, or leave out --transliterator google to transliterate offline."


def add_google_transliterations(tokenizer: "ECMAGTokenizer", texts: Iterable[str]) -> None:
    """Send each romanised word of `texts` to Google once, and keep the answers in the tokenizer."""
    if not tokenizer.preprocessing.transliterates:
        raise ECMAGError("Google transliteration needs the paper's preprocessing, with transliteration switched on.")
    known = tokenizer.transliterations
    words = sorted({word for text in texts for word in tokenizer.romanised_words(text) if word not in known})
    language = str(tokenizer.preprocessing.language)
    answers: dict[str, str] = {}
    try:
        asyncio.run(_collect_answers(words, language, answers))
    finally:
        if answers:  # so that a second call takes up where a failed one stopped
            tokenizer.add_transliterations(answers)
    if words and not answers and not known:
        raise ECMAGError(f"Google answered none of {len(words):,} words in the {language.title()} script. {GO_OFFLINE}")


async def _collect_answers(words: list[str], language: str, answers: dict[str, str]) -> None:
    googletrans = require_extra("googletrans", "google")
    one_native_word = regex.compile(rf"\p{{{language}}}[\p{{{language}}}\u200c\u200d]*")
    # Without raise_exception, a refusal comes back as the word itself.
    async with googletrans.Translator(raise_exception=True) as translator:
        for word in tqdm(words, desc="Asking Google", unit="word", disable=None):
            try:
                answer = (await translator.translate(word, dest=language)).text.strip()
            except Exception as error:  # googletrans raises plain Exception, and whatever its parsing meets
                raise ECMAGError(f"Google Translate failed at the word {word!r}: {error!r}. {GO_OFFLINE}") from error
            if one_native_word.fullmatch(answer):
                answers[word] = answer
