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
    ],
)
def test_spellings_and_scripts_share_one_sound(spell, spellings):
    assert len(set(re.findall("[A-Z]+", spell(spellings)))) == 1


def test_links_and_handles_are_masked(spell):
    assert spell("@priya_99 https://example.com/a?b=1") == spell("@someone.else www.example.org")


@settings(derandomize=True, deadline=None)
@given(st.text(), st.text())
def test_a_word_is_spelled_without_regard_to_its_neighbours(spell, left, right):
    assert spell(f"{left} {right}").split() == spell(left).split() + spell(right).split()
