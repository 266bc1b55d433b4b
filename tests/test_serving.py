import asyncio
import http.client
import json
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

import pytest
import yaml
from aiohttp import web
from huggingface_hub import InferenceClient, constants
from huggingface_hub.errors import BadRequestError
from hypothesis import given, settings
from hypothesis import strategies as st
from jsonschema import validate
from transformers import pipeline

from ecmag import Classifier, ECMAGError
from ecmag.cli import main
from ecmag.serving.app import build_app
from ecmag.serving.batcher import COMMENTS_A_TURN, Batcher
from ecmag.serving.endpoint import Endpoint
from ecmag.serving.limits import LONGEST_COMMENT, MOST_BYTES, MOST_COMMENTS
from ecmag.serving.server import listen

COMMENTS = ["Padam semmaaa MASS 🔥", "படம் waste @someone 100", "", "nalla movie " * 200]
TOKEN = "a-token-for-these-tests"


@pytest.fixture(scope="module")
def classifier(tiny_ngram_checkpoint):
    return Classifier(tiny_ngram_checkpoint)


@pytest.fixture
def start(classifier, monkeypatch):
    """Starts a server on 127.0.0.1, in a thread, and gives its port."""
    monkeypatch.delenv("HF_TOKEN", raising=False)
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)
    loop = asyncio.new_event_loop()
    thread = threading.Thread(target=loop.run_forever)
    thread.start()

    def run(coroutine):
        return asyncio.run_coroutine_threadsafe(coroutine, loop).result()

    def start(model=classifier, token=None):
        runner, listener = web.AppRunner(build_app(model, token)), listen("127.0.0.1", 0)
        run(runner.setup())
        run(web.SockSite(runner, listener).start())
        cleanups.callback(lambda: run(runner.cleanup()))
        return listener.getsockname()[1]

    with closing(loop), ExitStack() as cleanups:
        cleanups.callback(thread.join)
        cleanups.callback(loop.call_soon_threadsafe, loop.stop)
        yield start


def call(port, body=None, path="/", **headers):
    """The status and the JSON that a GET, or a POST of `body`, is answered with."""
    with closing(http.client.HTTPConnection("127.0.0.1", port, timeout=30)) as connection:
        data = json.dumps(body) if isinstance(body, dict) else body
        connection.request("GET" if body is None else "POST", path, data, headers)
        response = connection.getresponse()
        return response.status, json.loads(response.read())


def close_to(rankings):
    return [[item | {"score": pytest.approx(item["score"], abs=1e-4)} for item in ranking] for ranking in rankings]


def ranked(classifier, comments):
    rows = [sorted(row.probabilities.items(), key=lambda pair: -pair[1]) for row in classifier.predict(comments)]
    return close_to([[{"label": label, "score": score} for label, score in row] for row in rows])


def test_the_hubs_client_gets_the_classifiers_answer(start, classifier):
    client = InferenceClient(f"http://127.0.0.1:{start(token=TOKEN)}", token=TOKEN)
    for comment, expected in zip(COMMENTS, ranked(classifier, COMMENTS), strict=True):
        assert [dict(item) for item in client.text_classification(comment)] == expected
    assert [item.label for item in client.text_classification("mass", top_k=1)] == [classifier.predict("mass")[0].label]
    with pytest.raises(BadRequestError, match="whole number from 1 for top_k"):
        client.text_classification("mass", top_k=-1)


@pytest.mark.parametrize("function", ["softmax", "sigmoid", "none"])
@pytest.mark.parametrize("kind", ["tiny_ngram_checkpoint", "tiny_checkpoint"])
def test_a_list_is_answered_as_pipeline_answers_it(start, kind, function, request):
    folder, parameters = request.getfixturevalue(kind), {"top_k": 3, "function_to_apply": function, "truncation": True}
    expected = pipeline("text-classification", model=str(folder))(COMMENTS, **parameters)
    assert call(start(Classifier(folder)), {"inputs": COMMENTS, "parameters": parameters}) == (200, close_to(expected))


@pytest.mark.parametrize(
    ("body", "comments"),
    [
        ({"inputs": []}, []),
        ({"inputs": {"text": "mass"}, "parameters": None}, ["mass"]),
        ({"inputs": [{"text": "mass"}, "bad"], "parameters": {"top_k": None}, "options": {}}, ["mass", "bad"]),
        ({"inputs": "half an emoji \ud83d"}, ["half an emoji \ud83d"]),
        ('{"inputs": "படம்"}'.encode("utf-8-sig"), ["படம்"]),
    ],
)
def test_other_ways_to_ask(start, classifier, body, comments):
    assert call(start(), body) == (200, ranked(classifier, comments))


def test_a_label_that_is_switched_off_is_left_out(start, tiny_ngram_checkpoint):
    port = start(Classifier(tiny_ngram_checkpoint, other_language=False))
    _, [ranking] = call(port, {"inputs": "mass", "parameters": {"function_to_apply": "none"}})
    assert {item["label"] for item in ranking} == {"positive", "negative", "mixed", "neutral"}


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (b"private words", "Expected JSON"),
        (b'{"inputs": "private \xe9"}', "UTF-8"),
        pytest.param(b"[" * 100_000, "Expected JSON", id="deep"),
        (b'["private"]', "got a list"),
        ({"text": "private"}, '"inputs", got nothing'),
        ({"inputs": ["private", 5]}, '"inputs"[1], got a number'),
        ({"inputs": {"text": "private", "text_pair": "private"}}, "text_pair"),
        ({"inputs": "private", "parameters": [1]}, "got a list"),
        ({"inputs": "private", "parameters": {"max_new_tokens": 5}}, "max_new_tokens"),
        ({"inputs": "private", "parameters": {"top_k": True}}, "top_k"),
        ({"inputs": "private", "parameters": {"function_to_apply": "relu"}}, "softmax, sigmoid, none"),
        ({"inputs": "private", "parameters": {"truncation": False}}, "always cut"),
    ],
)
def test_a_mistake_is_named_without_quoting_a_comment(start, body, message):
    status, answer = call(start(), body)
    assert status == 400
    assert message in answer["error"]
    assert "private" not in answer["error"]


@pytest.fixture(scope="module")
def endpoint(tiny_ngram_checkpoint):
    return Endpoint(tiny_ngram_checkpoint)


KEYS = st.sampled_from(["text", "text_pair", "top_k", "function_to_apply", "truncation"])
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters()),
    lambda values: st.lists(values, max_size=3) | st.dictionaries(KEYS, values, max_size=2),
    max_leaves=4,
)


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.fixed_dictionaries({"inputs": st.text(st.characters()) | VALUES}, optional={"parameters": VALUES}))
def test_any_json_is_answered_or_refused(endpoint, body):
    try:
        answer = json.loads(json.dumps(endpoint(body), allow_nan=False))
    except ECMAGError as error:
        assert str(error).startswith("Expected")
    else:
        assert len(answer) == (len(body["inputs"]) if isinstance(body["inputs"], list) else 1)


def test_a_request_may_reach_the_limits_but_not_pass_them(start):
    port, full = start(), json.dumps({"inputs": ["mass"] * MOST_COMMENTS}).encode().ljust(MOST_BYTES)
    assert len(call(port, full)[1]) == MOST_COMMENTS
    too_large = {"10,000 comments": [{"inputs": [""] * (MOST_COMMENTS + 1)}]}
    too_large["100,000 characters"] = [{"inputs": "a" * (LONGEST_COMMENT + 1)}]
    too_large["10,000,000 bytes"] = [full + b" ", iter([full, b" "])]  # the second does not say how long it is
    for limit, bodies in too_large.items():
        for body in bodies:
            status, answer = call(port, body)
            assert (status, limit in answer["error"]) == (413, True)


def test_a_body_that_is_not_compressed_as_it_says_is_a_mistake(start):
    assert call(start(), {"inputs": "mass"}, **{"Content-Encoding": "gzip"})[0] == 400


def test_concurrent_clients_each_get_their_own_answers(start, classifier):
    port, requests = start(), [[f"movie {'ab' * size}{number}" for number in range(size % 4)] for size in range(96)]
    with ThreadPoolExecutor(32) as clients:
        answers = list(clients.map(lambda comments: call(port, {"inputs": comments}), requests))
    assert answers == [(200, ranked(classifier, comments)) for comments in requests]


class Watched:
    """A classifier that notes its batches, and fails on one comment."""

    def __init__(self, classifier):
        self.classifier, self.labels, self.batches = classifier, classifier.labels, []

    def score(self, comments):
        self.batches.append(comments)
        if "poison" in comments:
            raise RuntimeError(comments)
        return self.classifier.score(comments)


def together(model, requests, hanging_up=()):
    async def ask():
        batcher = Batcher(model)
        tasks = [asyncio.create_task(batcher.logits(comments)) for comments in requests]
        await asyncio.sleep(0)
        for index in hanging_up:
            tasks[index].cancel()
        worker = asyncio.create_task(batcher.run())
        results = await asyncio.gather(*tasks, return_exceptions=True)
        worker.cancel()
        return results

    return asyncio.run(ask())


def test_waiting_requests_share_a_batch_unless_their_clients_have_gone(classifier):
    together(model := Watched(classifier), [["a"], ["b"], ["c", "d"]], hanging_up=[1])
    assert model.batches == [["a", "c", "d"]]


def test_a_long_request_does_not_hold_up_a_short_one(classifier):
    together(model := Watched(classifier), [["long"] * 4 * COMMENTS_A_TURN, ["short"]])
    assert "short" in model.batches[1]


def test_a_comment_that_fails_spoils_no_other_request(classifier):
    good, bad = together(Watched(classifier), [["mass"], ["poison"]])
    assert good == pytest.approx(classifier.score("mass").logits)
    assert isinstance(bad, RuntimeError)


def test_a_failure_is_logged_without_its_comment(start, classifier, capsys):
    port, comment = start(Watched(classifier)), "my own words"
    assert call(port, {"inputs": [comment, "poison"]})[0] == 500
    log = capsys.readouterr().err
    assert "RuntimeError" in log
    assert comment not in log
    assert call(port, {"inputs": comment})[0] == 200


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:9000", "Origin": "http://localhost:9000"}, 200),
        ({"Authorization": "Bearer hf_sent_by_the_hubs_client"}, 200),
        ({"Host": "rebound.example:8000", "Origin": "http://rebound.example:8000"}, 403),
        ({"Host": "127.0.0.1.rebound.example"}, 403),
        ({"Origin": "https://site.example", "Content-Type": "text/plain"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
    ],
)
def test_without_a_token_other_sites_are_refused(start, headers, status):
    port = start()
    assert call(port, {"inputs": "mass"}, **headers)[0] == call(port, path="/openapi.json", **headers)[0] == status


@pytest.mark.parametrize("offered", ["", TOKEN, "Bearer ", f"Bearer {TOKEN[:-1]}", f"Bearer {TOKEN}x", "Bearer é"])
def test_a_wrong_token_is_refused(start, offered):
    status, answer = call(start(token=TOKEN), {"inputs": "mass"}, Authorization=offered)
    assert status == 401
    assert TOKEN not in answer["error"]


def test_with_a_token_any_host_name_will_do_and_health_is_open(start):
    port = start(token=TOKEN)
    assert call(port, {"inputs": "mass"}, Host="api.example", Authorization=f"bearer {TOKEN}")[0] == 200
    assert call(port, path="/health", Host="api.example") == (200, {"status": "ok"})


def test_a_wrong_path_is_told_the_right_ones(start):
    status, answer = call(start(), {"inputs": "mass"}, path="/classify")
    assert (status, "POST /" in answer["error"]) == (404, True)


def test_the_openapi_document_describes_real_requests_and_answers(start):
    port = start()
    operation = call(port, path="/openapi.json")[1]["paths"]["/"]["post"]
    schema = operation["requestBody"]["content"]["application/json"]["schema"]
    validate(schema["examples"][0], schema)
    assert yaml.safe_load(json.dumps(schema)) == schema  # as many OpenAPI tools read it
    for body, expected in [(schema["examples"][0], 200), ({}, 400)]:
        status, answer = call(port, body)
        assert status == expected
        validate(answer, operation["responses"][str(status)]["content"]["application/json"]["schema"])


@pytest.mark.parametrize("token", [None, TOKEN])
def test_the_docs_page_can_send_a_request_and_loads_nothing_else(start, token):
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium on PATH")
    url, asked = f"http://127.0.0.1:{start(token=token)}/", set()
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        page.on("request", lambda request: asked.add(request.url))
        page.route(lambda address: not address.startswith(url), lambda route: route.abort())
        page.goto(f"{url}docs")
        if token:
            page.get_by_label("Token").fill(token)
        page.get_by_role("button", name="Send").click()
        assert page.locator("#answer:not(:empty)").inner_text().count('"score"') == 4
    assert asked == {url, f"{url}docs"}


@pytest.mark.parametrize(
    ("host", "token", "message"),
    [("0.0.0.0", None, "needs a token"), ("", None, "needs a token"), ("127.0.0.1", "", "16"), ("::", "hunter2", "16")],
)
def test_the_command_will_not_start_unguarded(host, token, message, monkeypatch, capsys):
    monkeypatch.setattr("ecmag.serving.server.listen", lambda *_: pytest.fail("It listened."))
    monkeypatch.setattr(os, "environ", {} if token is None else {"ECMAG_API_TOKEN": token})
    assert main(["serve", "--host", host]) == 1
    said = capsys.readouterr().err
    assert message in said
    assert "hunter2" not in said


def test_a_port_in_use_is_explained(monkeypatch, capsys):
    monkeypatch.delenv("ECMAG_API_TOKEN", raising=False)
    with listen("127.0.0.1", 0) as taken:
        assert main(["serve", "--port", str(taken.getsockname()[1])]) == 1
    assert "another --port" in capsys.readouterr().err


def test_the_command_needs_no_torch_logs_nothing_and_stops_cleanly(classifier):
    code = "import sys; sys.modules.update(torch=None, transformers=None); import ecmag.cli; sys.exit(ecmag.cli.main())"
    command = [sys.executable, "-P", "-c", code, "serve", "--port", "0", "--model", str(classifier.folder)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(command, env=os.environ | {"ECMAG_API_TOKEN": f"{TOKEN}\n"}, **pipes) as server:
        try:
            greeting = server.stdout.readline()
            port = int(re.search(r"http://127\.0\.0\.1:(\d+)", greeting)[1])
            assert call(port, {"inputs": "mass"})[0] == 401
            answer = call(port, {"inputs": COMMENTS}, Authorization=f"Bearer {TOKEN}")
            with socket.create_connection(("127.0.0.1", port)) as connection:
                connection.sendall(f"POST / HTTP/1.1\r\nAuthorization Bearer {TOKEN}\r\n\r\n".encode())
                assert b" 400 " in connection.recv(100)
        finally:
            server.send_signal(signal.SIGTERM)
        assert (server.stdout.read(), server.wait()) == ("", 0)
    assert TOKEN not in greeting
    assert answer == (200, ranked(classifier, COMMENTS))
