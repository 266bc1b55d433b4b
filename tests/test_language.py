import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ecmag import LANGUAGES
from ecmag.errors import ECMAGError
from ecmag.inference.language import choose_language
from ecmag.tables import read_examples

COMMENTS = {
    "tamil": ["Indha padam romba nalla irukku", "enakku suthama pudikkala", "இந்த போன் விலை அதிகம்"],
    "malayalam": ["Ee padam adipoli aanu", "enikku ottum ishtapettilla", "ഈ ഫോണിന് വില കൂടുതലാണ്"],
    "kannada": ["Ee haadu thumba chennagide", "nanage swalpanu ishta aagilla", "ಈ ಫೋನ್ ಬೆಲೆ ಜಾಸ್ತಿ"],
}
ENGLISH = ["What a great trailer", "The battery died within a week", "Waiting for the release", "Superrrr 🔥"]


@pytest.mark.parametrize(("language", "text"), [(name, text) for name, texts in COMMENTS.items() for text in texts])
def test_one_clear_comment_is_enough(language, text):
    assert choose_language([text]) == choose_language([text.upper()]) == language


@pytest.mark.parametrize(
    "texts",
    [[], [""], ["super"], ["🔥🔥"], ["ಠ_ಠ"], ["ban tiktok"], ["@adipoli https://example.com/adipoli"], ENGLISH],
)
def test_nothing_to_go_by_is_tamil(texts):
    assert choose_language(texts) == "tamil"


def test_a_third_language_is_not_taken_for_one_of_ours():
    assert choose_language(["yeh gaana bahut accha hai", "यह गाना अच्छा है"]) == "tamil"


@pytest.mark.parametrize("language", LANGUAGES)
def test_english_and_blank_rows_do_not_outvote_the_language(language):
    assert choose_language(COMMENTS[language] * 2 + ENGLISH * 8 + [" "] * 100) == language


def test_a_few_strays_are_not_a_mix():
    assert choose_language(COMMENTS["kannada"] * 12 + COMMENTS["tamil"]) == "kannada"


def test_a_mix_of_three_gives_the_shares_and_names_the_option():
    native = [texts[-1] for texts in COMMENTS.values()]
    with pytest.raises(ECMAGError, match=r"50% Tamil, 30% Malayalam, 20% Kannada.*--model"):
        choose_language([native[0]] * 10 + [native[1]] * 6 + [native[2]] * 4)


def test_a_mix_of_two_is_found_in_a_large_file_sorted_by_language():
    with pytest.raises(ECMAGError, match=r"Malayalam.*Kannada"):
        choose_language(COMMENTS["malayalam"] * 20_000 + COMMENTS["kannada"] * 10_000)


def test_only_the_start_of_a_huge_comment_is_read():
    assert choose_language(["adipoli padam aanu " * 50 + "படம் " * 1_000_000]) == "malayalam"


@settings(derandomize=True, max_examples=100, deadline=None)
@given(text=st.text(st.characters()))
def test_any_single_comment_gets_a_language(text):
    assert choose_language([text]) in LANGUAGES


@pytest.mark.parametrize("language", LANGUAGES)
def test_forty_real_comments_are_enough(data_dir, language):
    texts, _ = read_examples(data_dir / "fire2021" / language / "dev.tsv")
    draw = random.Random(1).sample
    assert {choose_language(draw(texts, 40)) for _ in range(50)} | {choose_language(texts)} == {language}
