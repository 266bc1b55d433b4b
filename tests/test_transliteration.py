import gzip
import io
import pickle
import re
import shutil
import string
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ecmag import LANGUAGES
from ecmag.builders.data import DataFolder
from ecmag.builders.transliteration.__main__ import main as train
from ecmag.cli import main
from ecmag.preprocessing.transliteration import Transliterator, resource_path
from ecmag.preprocessing.transliteration_script import Script
from ecmag.preprocessing.transliteration_text import transliterate_text

QUICK = settings(derandomize=True, max_examples=60, deadline=None)
SPELLINGS = {
    "tamil": {"padam": "படம்", "semma": "செம்ம", "nalla": "நல்ல", "illa": "இல்ல", "thalaiva": "தலைவா"},
    "malayalam": {"padam": "പടം", "adipoli": "അടിപൊളി", "lalettan": "ലാലേട്ടൻ", "njan": "ഞാൻ"},
    "kannada": {"thumba": "ತುಂಬಾ", "chennagide": "ಚೆನ್ನಾಗಿದೆ", "guru": "ಗುರು", "illa": "ಇಲ್ಲ"},
    "telugu": {"bagundi": "బాగుంది", "chala": "చాలా", "ledu": "లేదు", "nenu": "నేను"},
}


@pytest.fixture(scope="module")
def models():
    return {language: Transliterator(resource_path(language)) for language in LANGUAGES}


@pytest.fixture
def command(monkeypatch, capsysbinary):
    def run(content):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(content))))
        status = main(["transliterate", "--language", "tamil"])
        output, errors = capsysbinary.readouterr()
        return status, output.decode(), errors.decode()

    return run


@pytest.mark.parametrize("language", LANGUAGES)
def test_colloquial_words_get_their_usual_spellings(models, language):
    assert {word: models[language].transliterate_word(word) for word in SPELLINGS[language]} == SPELLINGS[language]


@pytest.mark.parametrize("language", LANGUAGES)
@QUICK
@given(word=st.text(string.ascii_lowercase, min_size=1, max_size=120))
def test_any_letters_become_one_native_word(models, language, word):
    native = models[language].transliterate_word(word)
    assert native
    assert not re.search(r"[\x00-\x7f]", native)


def test_a_very_long_word_is_transliterated_to_its_end(models):
    assert models["tamil"].transliterate_word("padam" * 2000).count("ம") > 1900


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_model_file_is_small_and_states_its_licence(language):
    assert resource_path(language).stat().st_size < 2_000_000
    with np.load(resource_path(language)) as arrays:
        assert "CC BY-SA 4.0" in str(arrays["licence"])


def test_a_loaded_model_no_longer_needs_its_file(tmp_path):
    copy = shutil.copy(resource_path("kannada"), tmp_path / "copy")
    transliterator = Transliterator(copy)
    copy.unlink()
    assert transliterator.transliterate_word("guru") == "ಗುರು"


def test_a_transliterator_pickles(models):
    assert pickle.loads(pickle.dumps(models["tamil"])).transliterate_word("padam") == "படம்"


@pytest.mark.parametrize("language", LANGUAGES)
def test_words_survive_being_split_into_sounds(language):
    script, words = Script(language), list(SPELLINGS[language].values())
    assert [script.from_sounds(script.to_sounds(word)) for word in words] == words


def test_old_and_new_malayalam_encodings_are_one_word():
    assert Script("malayalam").find_words("ഞാന്\u200d, ഞാൻ!") == ["ഞാൻ", "ഞാൻ"]


@pytest.mark.parametrize(
    "kept",
    [
        "https://example.com/a?b=c",
        "WWW.example.in",
        "youtu.be/abc",
        "example.com",
        "first.last+tag@example.org",
        "@some.one",
        "#Master",
        "10k",
        "café",
        "cafe\u0301",
        "ಗುರು नमस्ते",
        "👨‍👩‍👧 ?!",
    ],
)
def test_only_plain_latin_words_change(models, kept):
    assert transliterate_text(f"Padam {kept} (NALLA)", models["tamil"]) == f"படம் {kept} (நல்ல)"


def test_words_joined_by_punctuation_are_not_taken_for_links(models):
    assert transliterate_text("padam.semma...nalla/illa", models["tamil"]) == "படம்.செம்ம...நல்ல/இல்ல"


@QUICK
@given(text=st.text(st.characters(exclude_characters=string.ascii_letters)))
def test_text_without_latin_letters_is_unchanged(models, text):
    assert transliterate_text(text, models["tamil"]) == text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_command_keeps_each_line_and_its_ending(command, encoding):
    assert command("padam 🔥\r\n\n  nalla\tilla".encode(encoding)) == (0, "படம் 🔥\r\n\n  நல்ல\tஇல்ல", "")


def test_the_command_gives_nothing_for_nothing(command):
    assert command(b"") == (0, "", "")


def test_the_command_names_a_line_in_another_encoding(command):
    status, _, errors = command("padam\ncafé\n".encode("cp1252"))
    assert status == 1
    assert "line 2: expected UTF-8" in errors


def test_the_command_refuses_utf_16_that_is_cut_off(command):
    status, _, errors = command("padam\n".encode("utf-16")[:-1])
    assert status == 1
    assert "cut off" in errors


def test_training_learns_to_spell_a_word_it_never_saw(tmp_path, monkeypatch, capsys):
    syllables = {"ka": "க", "pi": "பி", "thu": "து", "maa": "மா", "lo": "லொ"}
    pairs = [(a + b, syllables[a] + syllables[b]) for a in syllables for b in syllables]
    lists = {
        "dakshina-train.tsv.gz": "".join(f"{native}\t{roman}\t1\n" for roman, native in pairs),
        "dakshina-running-text.tsv.gz": "1857\t1857\n",
        "aksharantar-train.csv.gz": "kapi,கபி\n",
        "dakshina-dev.tsv.gz": "மாதுபிக\tmaathupika\t1\n",
    }
    for folder in ("transliteration", "fire2021"):
        (tmp_path / folder / "tamil").mkdir(parents=True)
    for name, content in lists.items():
        (tmp_path / "transliteration" / "tamil" / name).write_bytes(gzip.compress(content.encode()))
    (tmp_path / "fire2021/tamil/train.tsv").write_text("text\tcategory\nkapi super கபி\tPositive\n", encoding="utf-8")
    monkeypatch.setattr(sys, "argv", ["train", f"--data={tmp_path}", f"--output={tmp_path}", "--languages=tamil"])
    train()
    assert "tamil: top-1 1.000" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("language", "target"), [("tamil", 0.63), ("malayalam", 0.6), ("kannada", 0.68), ("telugu", 0.65)]
)
def test_accuracy_on_dakshina_dev(data_dir, models, language, target):
    rows = DataFolder(data_dir).word_list(language, "dakshina-dev.tsv.gz")[::5]
    assert np.mean([models[language].transliterate_word(roman) == native for native, roman, _ in rows]) >= target
