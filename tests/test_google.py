import sys

import httpx
import pytest

from ecmag import ECMAGTokenizer
from ecmag.errors import ECMAGError
from ecmag.training.google import add_google_transliterations

pytest.importorskip("googletrans")


@pytest.fixture
def tokenizer(tiny_checkpoint):
    return ECMAGTokenizer.from_pretrained(tiny_checkpoint)


@pytest.fixture
def service(monkeypatch):
    """Stands in for Google. Each word's entry is an answer, a whole response or an exception."""
    answers, asked, real_client = {}, [], httpx.AsyncClient

    def respond(request):
        word = request.url.params["q"]
        asked.append((word, request.url.params["tl"]))
        answer = answers[word]
        if isinstance(answer, Exception):
            raise answer
        return httpx.Response(200, json=[[[answer, word]], None, "ta"]) if isinstance(answer, str) else answer

    monkeypatch.setattr(httpx, "AsyncClient", lambda **_: real_client(transport=httpx.MockTransport(respond)))
    return answers, asked


def test_only_romanised_words_are_sent_and_only_once(tokenizer, service):
    answers, asked = service
    answers.update(padam="பாடம்", nalla="நல்லா")
    add_google_transliterations(tokenizer, ["Nalla padam, super movie @ravi", "padam படம் a@example.com"])
    add_google_transliterations(tokenizer, ["padam"])
    assert asked == [("nalla", "ta"), ("padam", "ta")]


def test_answers_are_saved_and_a_saved_tokenizer_never_asks(tokenizer, service, tmp_path):
    answers, asked = service
    answers.update(padam="பாடம்")
    add_google_transliterations(tokenizer, ["padam"])
    tokenizer.save_pretrained(tmp_path)
    assert ECMAGTokenizer.from_pretrained(tmp_path).preprocess("nalla padam") == "நல்ல பாடம்"
    assert len(asked) == 1


@pytest.mark.parametrize("answer", ["padam", "", "പടം", "படம் film", "<b>படம்"])
def test_an_answer_outside_the_script_is_dropped(tokenizer, service, answer):
    service[0].update(nalla="நல்லா", padam=answer)
    add_google_transliterations(tokenizer, ["nalla padam"])
    assert tokenizer.preprocess("nalla padam") == "நல்லா படம்"


def test_no_usable_answer_at_all_is_an_error(tokenizer, service):
    service[0].update(padam="padam")
    with pytest.raises(ECMAGError, match="none of 1 words in the Tamil script"):
        add_google_transliterations(tokenizer, ["padam"])


@pytest.mark.parametrize(
    "failure", [httpx.Response(429), httpx.Response(200, text="<html>"), httpx.ConnectError("no route")]
)
def test_a_failure_is_reported_and_earlier_answers_are_kept(tokenizer, service, failure):
    service[0].update(nalla="நல்லா", padam=failure)
    with pytest.raises(ECMAGError, match=r"failed at the word 'padam'.*offline"):
        add_google_transliterations(tokenizer, ["nalla padam"])
    assert tokenizer.transliterations == {"nalla": "நல்லா"}


def test_a_tokenizer_that_does_not_transliterate_is_refused(tiny_ngram_checkpoint, service):
    with pytest.raises(ECMAGError, match="transliteration switched on"):
        add_google_transliterations(ECMAGTokenizer.from_pretrained(tiny_ngram_checkpoint), ["padam"])


def test_the_missing_extra_is_named(tokenizer, monkeypatch):
    monkeypatch.setitem(sys.modules, "googletrans", None)
    with pytest.raises(ECMAGError, match=r"\[google\]"):
        add_google_transliterations(tokenizer, ["padam"])
