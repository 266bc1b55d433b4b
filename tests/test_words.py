import random

import numpy as np
import pytest

from ecmag.analysis.passages import Names
from ecmag.analysis.themes import Subjects


def said_of(name, comment, *others):
    passage = Names([name, *others]).passages(comment).get(0)
    return passage and passage.text


@pytest.mark.parametrize(
    ("name", "forms"),
    [
        ("Vijay", "VIJAY vijai #vijay Vijay's vijayku விஜய் விஜயின் വിജയുടെ ವಿಜಯ್ విజయ్"),
        ("அஜித்", "Ajith ajit അജിത്ത് அஜித்துக்கு"),
        ("price", "prices பிரைஸ் പ്രൈസ് priceu"),
        ("subtitles", "subtitle சப்டைட்டில்"),
        ("sound", "சவுண்ட் സൗണ്ട് ಸೌಂಡ್"),
        ("Vijay,Thalapathy", "thalapathi தளபதி"),
        ("5G", "5g"),
    ],
)
def test_a_name_is_found_in_any_spelling_or_script(name, forms):
    assert [form for form in forms.split() if not said_of(name, f"{form} super")] == []


@pytest.mark.parametrize(
    ("name", "others"),
    [
        ("battery", "பற்றி better pottery"),
        ("Vijay", "visa Vijayakanth"),
        ("5G", "4G"),
        ("sound", "Senthil சண்டை"),
        ("price", "press prize"),
        ("Note 7", "note"),
    ],
)
def test_a_name_is_not_found_in_words_that_are_only_like_it(name, others):
    assert said_of(name, others) is None


@pytest.mark.parametrize(
    ("comment", "passage"),
    [
        ("Hinge semma, lens mokka", "lens mokka"),
        ("hinge semma lens nalla illa strap super", "lens nalla illa"),
        ("great hinge poor lens", "poor lens"),
        ("ലെൻസ് കൊള്ളാം പക്ഷേ സ്ട്രാപ്പ് പോരാ", "ലെൻസ് കൊള്ളാം"),
        ("Lens? Worst. Strap is fine", "Lens? Worst."),
        ("lens and hinge are both superb", "lens and hinge are both superb"),
    ],
)
def test_a_passage_is_the_part_that_concerns_the_name(comment, passage):
    assert said_of("lens", comment) == said_of("lens", comment, "hinge") == passage


@pytest.mark.parametrize("comment", ["Anu is better than Bala", "Bala vida Anu best", "Balayekkal nallath Anu"])
def test_the_loser_of_a_comparison_is_known(comment):
    assert [passage.is_compared_with for passage in Names(["Anu", "Bala"]).passages(comment).values()] == [False, True]


def test_any_text_gives_passages_and_quotes_that_were_typed():
    draw = random.Random(0)
    pieces = [*" ,.-#@'\n்ாஃ\u200dİßﬁ²_😡", " ", " ", "lens ", "but ", "than ", "லென்ஸ்", "super ", "ab", "7", "http://x"]
    texts = ["".join(draw.choices(pieces, k=draw.randint(1, 12))) for _ in range(2000)]
    names = Names(["lens", "ab 7"])
    for text in texts:
        assert all(word in text for passage in names.passages(text).values() for word in passage.text.split())
    themes = Subjects(texts, np.ones((len(texts), 1))).themes(list(range(len(texts))), 0, most=5, quotes=3)
    assert themes
    assert {quote for theme in themes for quote in theme["quotes"]} <= set(map(str.strip, texts))
