import random

import pytest

from ecmag import LANGUAGES
from ecmag.inference.language import choose_language
from ecmag.tables import read_examples

COMMENTS = {
    "tamil": ["Indha padam romba nalla irukku", "enakku suthama pudikkala", "இந்த போன் விலை அதிகம்"],
    "malayalam": ["Ee padam adipoli aanu", "enikku ottum ishtapettilla", "ഈ ഫോണിന് വില കൂടുതലാണ്"],
    "kannada": ["Ee haadu thumba chennagide", "nanage swalpanu ishta aagilla", "ಈ ಫೋನ್ ಬೆಲೆ ಜಾಸ್ತಿ"],
    "telugu": ["Ee paata chaala baagundi", "naaku assalu nachaledu", "ఈ ఫోన్ ధర చాలా ఎక్కువ"],
}
ENGLISH = ["What a great trailer", "The battery died within a week", "Waiting for the release", "Superrrr 🔥"]
HINDI = ["yeh gaana bahut accha hai", "यह गाना अच्छा है"]


@pytest.mark.parametrize(("language", "text"), [(name, text) for name, texts in COMMENTS.items() for text in texts])
def test_one_clear_comment_is_enough(language, text):
    assert choose_language([text]) == choose_language([text.upper()]) == language


@pytest.mark.parametrize("texts", [[], [""], ["🔥🔥"], ["@adipoli https://example.com/adipoli"], ENGLISH])
def test_nothing_to_go_by_is_tamil(texts):
    assert choose_language(texts) == "tamil"


@pytest.mark.parametrize("language", LANGUAGES)
def test_english_hindi_and_blank_rows_do_not_outvote_the_language(language):
    assert choose_language(COMMENTS[language] + (ENGLISH + HINDI) * 8 + [" "] * 100) == language


def test_a_large_mix_sorted_by_language_gives_its_commonest():
    assert choose_language(COMMENTS["malayalam"] * 10_000 + COMMENTS["kannada"] * 20_000) == "kannada"


@pytest.mark.parametrize("language", ["malayalam", "kannada"])
def test_forty_real_comments_are_enough(data_dir, language):
    texts, _ = read_examples(data_dir / "fire2021" / language / "dev.tsv")
    draw = random.Random(1).sample
    assert {choose_language(draw(texts, 40)) for _ in range(20)} == {language}
