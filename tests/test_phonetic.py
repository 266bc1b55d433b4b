import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from transformers import AutoTokenizer


@pytest.fixture(scope="module")
def spell(tiny_ngram_checkpoint):
    return AutoTokenizer.from_pretrained(tiny_ngram_checkpoint).preprocess


def test_a_word_is_written_in_latin_letters_then_as_it_sounds(spell):
    assert spell("Nallaaaa படம்!!! 👍🏽") == "nallaa·NALA patamஅPATAM !!·! 👍·👍"


@pytest.mark.parametrize(
    "spellings",
    [
        "padam PADAM padham paadam படம் പടം",
        "thalaivaa talaiva dhalaivaaa தலைவா",
        "polichu polichchu പൊളിച്ചു",
        "chennagide chenagidhe ಚೆನ್ನಾಗಿದೆ",
        "azhagu alagu அழகு",
        "baagundi bagundhi బాగుంది",
    ],
)
def test_spellings_and_scripts_share_one_sound(spell, spellings):
    assert len(set(re.findall("[A-Z]+", spell(spellings)))) == 1


def test_links_and_handles_are_masked(spell):
    assert spell("@priya_99 https://example.com/a?b=1") == spell("@someone.else www.example.org")


@pytest.mark.parametrize(
    ("typed", "same"),
    [
        ("ok:-(((", "ok 😞"),
        (":'( T_T", "😞 😭"),
        ("<33 :D", "❤️ 😃"),
        ("2/10", "★☆☆☆☆"),
        ("4.0/5", "⭐️⭐️⭐️⭐️"),
        ("1000/100", "⭐⭐⭐⭐⭐⭐⭐"),
    ],
)
def test_an_emoticon_is_its_emoji_and_a_rating_its_stars(spell, typed, same):
    assert spell(typed) == spell(same)


@pytest.mark.parametrize("text", ["3/10/2024", "1.2/5.4", "<30", "note:done", "fixd", "ftp://host", "10:30", "24/7"])
def test_dates_numbers_and_words_are_no_signs(spell, text):
    assert not re.search("[★☆❤\U0001f600-\U0001f64f]", spell(text))


def test_ratings_differ(spell):
    assert len({spell(f"{stars}/5") for stars in range(6)}) == 6


# Repairs need the whole comment, so their signs are left out.
UNDAMAGED = st.text(st.characters(exclude_characters=["&", "<", *map(chr, range(0xC2, 0xF5))]))


@settings(derandomize=True, deadline=None)
@given(UNDAMAGED, UNDAMAGED)
def test_a_word_is_spelled_without_regard_to_its_neighbours(spell, left, right):
    assert spell(f"{left} {right}").split() == spell(left).split() + spell(right).split()


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.lists(st.tuples(st.sampled_from("ahk1!★☆ாம😀 "), st.integers(1, 5))))
def test_stretched_letters_are_spelled_alike_in_a_short_text_and_a_long_one(spell, runs):
    text = "ok " + "".join(character * count for character, count in runs)
    assert spell(" ".join([text] * 200)) == " ".join([spell(text)] * 200)
