import csv
import string
from functools import cache

import pytest
import regex
from hypothesis import given, settings
from hypothesis import strategies as st

from ecmag.builders.data import FIRE_LANGUAGES
from ecmag.preprocessing.preprocessing_config import STEPS, PreprocessingConfig
from ecmag.preprocessing.preprocessor import Preprocessor
from ecmag.preprocessing.scripts import LANGUAGES, block

quick = settings(derandomize=True, max_examples=150, deadline=None)
SCRAPS = [*"#@*!?._-'<> \n1aAb😂🏽\u200d\ufe0fாக்", "www.", "http://", "1:20", "semma", "SUPER", "ooo", "\ud800"]
noisy_text = st.text() | st.lists(st.sampled_from(SCRAPS), max_size=30).map("".join)
NATIVE = ["படம் வெற்றி பெற வாழ்த்துக்கள்", "അവൻ പൊളിച്ചു", "ತುಂಬಾ ಚೆನ್ನಾಗಿದೆ ಸೂಪರ್\u200cಹಿಟ್"]


@cache
def paper(language="tamil", **switches):
    return Preprocessor(PreprocessingConfig(preset="paper", language=language, **switches))


def in_latin(text):
    return paper(transliteration=False)(text)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Good Movie", "good movie"),
        ("best🔥song", "best fire song"),
        ("👍🏽 ❤️ 🇮🇳", "thumbs up red heart india"),
        ("🤦🏽‍♂️ 👨‍👩‍👧", "man facepalming family man woman girl"),
        ("😂😂", "face with tears of joy <repeated>"),
        ("see https://example.com/a?b=1 now", "see <url> now"),
        ("@ravi-k1 hi @தமிழ்செல்வன்", "<user> hi <user>"),
        ("write to a.b@example.com", "write to <email>"),
        ("at 1:20 on 12/03/2019", "at <time> on <date>"),
        ("100% for $5, call 9876543210", "<percent> for <money> , call <phone>"),
        ("96 has 100k likes", "<number> has 100k likes"),
        ("𝐒𝐮𝐩𝐞𝐫", "super"),
        ("VERY GOOD movie", "very good <allcaps> movie"),
        ("goooood", "good <elongated>"),
        ("toooo masssss", "too mass <elongated>"),
        ("semmmmaaaa", "semma <elongated>"),
        ("what!!??!", "what?! <repeated>"),
        ("mass mass mass, vera vera", "mass <repeated> , vera vera"),
        ("*great*", "great <emphasis>"),
        ("f**k", "f**k <censored>"),
        ("#bestmovieever", "best movie ever <hashtag>"),
        ("#ThalaFans_2", "thala fans 2 <hashtag>"),
        ("#thalaivar", "thalaivar <hashtag>"),
        ("#thalaivarfans", "thalaivar fans <hashtag>"),
        ("#தலைவர்", "தலைவர் <hashtag>"),
        ("awsome moive, beautifull", "awesome movie, beautiful"),
        ("", ""),
    ],
)
def test_cleans(text, expected):
    assert in_latin(text) == expected


@pytest.mark.parametrize(
    ("step", "text", "on", "off"),
    [
        ("lowercase", "Good Awsome", "good awesome", "Good Awesome"),
        ("emoji_to_words", "👨‍👩‍👧", "family man woman girl", "👨‍👩‍👧"),
        ("dictionary_check", "super", "super", "சூப்பர்"),
        ("normalisation", "@ravi www.padam.in 12", "<user> <url> <number>", "@ravi www.padam.in 12"),
        ("annotation", "GOOD!!! *best*", "good <allcaps> ! <repeated> best <emphasis>", "good!!! *best*"),
        ("hashtag_segmentation", "#goodmovie", "good movie <hashtag>", "#goodmovie <hashtag>"),
        ("transliteration", "padam", "படம்", "padam"),
    ],
)
def test_a_step_switches_off(step, text, on, off):
    assert (paper()(text), paper(**{step: False})(text)) == (on, off)


def test_spell_correction_switches_off():
    assert paper(transliteration=False, spell_correction=False)("awsome") == "awsome"


@pytest.mark.parametrize("text", ["yaar kya movie hai", "यह फ़िल्म बहुत अच्छी है yaar"])
def test_another_language_is_not_transliterated(text):
    assert paper()(text) == text
    assert "yaar" not in paper(other_language_check=False)(text)


@pytest.mark.parametrize(
    ("language", "words"),
    [
        ("tamil", "padam semma nalla thalaivar levelu traileru"),
        ("malayalam", "padam nalla adipoli kidu pinneed stepe traileril"),
        ("kannada", "chennagide sakkath helid bossu"),
    ],
)
def test_english_tools_spare_dravidian_words(language, words):
    assert paper(language, transliteration=False)(words) == words


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("word", ["da", "pa", "vera", "nee", "anna", "ente", "ella", "guru"])
def test_romanised_words_in_english_lists_are_transliterated(language, word):
    assert regex.fullmatch(rf"\p{{{language}}}+", paper(language)(word))


def test_english_stays_english():
    text = "i don't think the trailer's bgm is better than this teaser, bro"
    assert paper()(text) == text


def test_an_ambiguous_word_follows_its_neighbours():
    assert paper().romanised_words("nee than best") == {"nee", "than"}


@pytest.mark.parametrize("text", NATIVE)
@pytest.mark.parametrize("language", LANGUAGES)
def test_native_script_stays_whole(language, text):
    assert paper(language)(text) == text


@pytest.mark.parametrize(
    "text",
    [
        "1" * 50_000 + " ",
        "1," * 10_000,
        "a-" * 10_000 + "@",
        "a@" + "b" * 50_000,
        "".join(letter * 3 for letter in string.ascii_lowercase * 200),
        "#" + "bestmovie" * 2_000,
        "http://" * 10_000,
        "க" + "\u0301\u0316" * 50_000,
        "🇮" * 20_000,
    ],
    ids=["time", "money", "email", "domain", "elongation", "hashtag", "url", "marks", "flags"],
)
def test_text_that_stalls_ekphrasis_finishes(text):
    assert 0 < len(in_latin(text)) < 10 * len(text)


@quick
@given(noisy_text)
def test_any_text_gives_one_clean_line(text):
    result = paper()(text)
    assert result == " ".join(result.split())
    assert result.encode().decode() == result


@quick
@given(noisy_text.filter(lambda text: not regex.search(r"\p{Cs}", text)))
def test_with_every_step_off_only_spacing_changes(text):
    assert paper(None, **dict.fromkeys(STEPS, False))(text) == " ".join(text.split())


@quick
@given(st.lists(st.sampled_from(SCRAPS[:-1]), max_size=6).map("".join), st.sampled_from(NATIVE))
def test_native_words_survive_any_neighbour(noise, native):
    assert native in paper()(f"{noise} {native} {noise}")


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"preset": "papr"}, "paper, native, phonetic, none, got 'papr'"),
        ({"preset": "paper"}, "needs a language"),
        ({"preset": "paper", "language": "hindi"}, "got 'hindi'"),
        ({"preset": "paper", "language": "tamil", "spelling": False}, "got spelling"),
        ({"preset": "paper", "language": "tamil", "lowercase": "false"}, "true or false"),
        ({"preset": "phonetic", "lowercase": False}, "Only the paper preset"),
    ],
)
def test_wrong_settings_are_named(settings, message):
    with pytest.raises(ValueError, match=message):
        PreprocessingConfig.from_dict(settings)


@pytest.mark.parametrize("language", FIRE_LANGUAGES)
def test_real_comments_keep_their_native_letters(data_dir, language):
    letter = regex.compile(rf"\p{{{language}}}")
    preprocess = paper(language, transliteration=False, normalisation=False, annotation=False)
    with (data_dir / "fire2021" / language / "train.tsv").open(encoding="utf-8", newline="") as file:
        texts = [row["text"] for row in csv.DictReader(file, delimiter="\t")][:2000]
    assert [text for text in texts if letter.findall(preprocess(text)) != letter.findall(text)] == []


@pytest.fixture(scope="module")
def native():
    return Preprocessor(PreprocessingConfig(preset="native"))


@pytest.mark.parametrize(
    ("comment", "language"),
    [
        ("romba nalla irukku thalaiva", "tamil"),
        ("valare nannayittundu chetta", "malayalam"),
        ("thumba chennagide guru", "kannada"),
        ("chaala baagundi annayya", "telugu"),
        ("ಸಿನಿಮಾ semma", "kannada"),
    ],
)
def test_the_native_preset_writes_each_comment_in_its_own_script(native, comment, language):
    assert set(native(comment)) <= {*block(language), " "}


@pytest.mark.parametrize("comment", ["ravi said the battery died in 2 days", "yeh film bahut acchi hai"])
def test_the_native_preset_leaves_other_languages_in_latin_letters(native, comment):
    assert native(comment) == comment


def test_the_native_preset_gives_plain_words_for_signs_and_exports_damage(native):
    typed = "GOOOOOD &amp; cheap!!! 8/10 :( @ravi https://example.org/a"
    assert native(typed) == "good & cheap! 4 / 5 stars disappointed face @ link"


@settings(derandomize=True, max_examples=100, deadline=None)
@given(text=st.text())
def test_the_native_preset_takes_any_text_and_ignores_its_spacing(native, text):
    assert native(f"  {text}\n") == native(text)
