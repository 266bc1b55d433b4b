"""One comment, however it was typed or exported, gives the same tokens."""

import html

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from transformers import AutoTokenizer

WORDS = ["isn't", "good", "R&D", '"mass"', "<3", "கதை", "சுமார்", "കൊള്ളാം", "ಸೂಪರ್", "బాగుంది", "🔥", "❤️", "5 > 3"]
COMMENTS = st.lists(st.sampled_from(WORDS), min_size=1, max_size=8).map(" ".join)
EXPORTS = {
    "escaped": html.escape,
    "escaped twice": lambda text: html.escape(html.escape(text)),
    "numeric entities": lambda text: html.escape(text).encode("ascii", "xmlcharrefreplace").decode(),
    "tagged": lambda text: f'<p class="c"><b>{html.escape(text).replace(" ", "<br />")}</b></p>',
    "read as Latin-1": lambda text: text.encode().decode("latin-1"),
}


@pytest.fixture(scope="module", params=["tiny_checkpoint", "tiny_ngram_checkpoint"])
def preprocess(request):
    return AutoTokenizer.from_pretrained(request.getfixturevalue(request.param)).preprocess


@pytest.mark.parametrize("export", EXPORTS)
@settings(derandomize=True, deadline=None, max_examples=40)
@given(text=COMMENTS)
def test_an_export_changes_nothing(preprocess, export, text):
    assert preprocess(EXPORTS[export](text)) == preprocess(text)


@pytest.mark.parametrize(
    ("typed", "plain"),
    [
        ("ʙᴏʀɪɴɢ ꜰɪʟᴍ", "boring film"),
        ("🅢🅤🅟🅔🅡 𝐠𝐨𝐨𝐝", "super good"),
        ("ter\xadri\xadble b\u0332a\u0332d\u0332", "terrible bad"),
        ("അവൻ്റെ അവൻറെ അവന്\u200dറെ", "അവന്റെ അവന്റെ അവന്റെ"),
        ("അവര്\u200d", "അവർ"),
        ("ok :red_heart: :+1:", "ok ❤️ 👍"),
        ("@கெட்டவன் @ಕೆಟ್ಟವನು hi", "@ravi @anu hi"),
        ('at <a href="https://example.com/?v=1&amp;t=80">1:20</a>', "at 1:20"),
    ],
)
def test_a_way_of_typing_changes_nothing(preprocess, typed, plain):
    assert preprocess(typed) == preprocess(plain)


@pytest.mark.parametrize(
    ("text", "word"), [("<i hate this>", "hate"), ("good&nothing", "nothing"), (":waste:", "waste")]
)
def test_what_only_looks_like_markup_keeps_its_words(preprocess, text, word):
    assert word in preprocess(text)
