import csv
import json
import shutil
import stat
import subprocess
from pathlib import Path
from urllib.request import Request, urlopen

import pytest

from ecmag import Classifier
from ecmag.cli import main

gradio = pytest.importorskip("gradio")
from gradio_client import Client, handle_file  # noqa: E402
from gradio_client.exceptions import AppError  # noqa: E402

from ecmag.pages.demo import build_demo  # noqa: E402
from ecmag.pages.service import Service  # noqa: E402

COMMENT = "Padam semma🔥 படம் പാട്ട് ಹಾಡು"
MARKUP = '<img src=x onerror="document.title=1"> </p><script>document.title=1</script> ${7*7} {{value}} &amp;'


@pytest.fixture(scope="module")
def classifier(tiny_ngram_checkpoint):
    return Classifier(tiny_ngram_checkpoint)


@pytest.fixture(scope="module")
def url(tiny_ngram_checkpoint, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GRADIO_TEMP_DIR", str(tmp_path_factory.mktemp("uploads")))
        demo = build_demo(str(tiny_ngram_checkpoint))
        yield demo.launch(server_name="127.0.0.1", share=False, prevent_thread_lock=True, quiet=True)[1]
        demo.close()


@pytest.fixture(scope="module")
def client(url, tmp_path_factory):
    client = Client(url, verbose=False, analytics_enabled=False, download_files=tmp_path_factory.mktemp("downloads"))
    yield client
    client.close()


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium on PATH")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def visit(browser):
    """Open an address, and afterwards check that the page asked no other host for anything."""
    page, requests = browser.new_page(), []

    def refuse(route):
        requests.append(route.request.url)
        route.abort()

    def open_page(address):
        page.route(lambda url: not url.startswith(address), refuse)
        page.goto(address)
        return page

    yield open_page
    page.close()
    assert requests == []


def write_csv(path, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)
    return path


def read_csv(path):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_the_api_predicts_over_plain_http(url, classifier):
    body = json.dumps({"data": [[COMMENT, "mokka"], "auto", True]}).encode()
    with urlopen(Request(f"{url}gradio_api/call/predict", body, {"Content-Type": "application/json"})) as reply:
        event = json.load(reply)["event_id"]
    with urlopen(f"{url}gradio_api/call/predict/{event}") as reply:
        [answers] = json.loads(reply.read().decode().rpartition("data: ")[2])
    for answer, expected in zip(answers, classifier.predict([COMMENT, "mokka"]), strict=True):
        assert answer["label"] == expected.label
        assert answer["probabilities"] == pytest.approx(expected.probabilities)


def test_the_api_explains(client, classifier):
    assert client.predict(COMMENT, api_name="/explain") == classifier.explain(COMMENT).to_dict()


def test_the_api_can_leave_out_other_language(client):
    [answer] = client.predict(["super movie"], other_language=False, api_name="/predict")
    assert answer["probabilities"]["other_language"] == 0


def test_the_api_scores_a_file(client, classifier, tmp_path):
    file = write_csv(tmp_path / "comments.csv", [("id", "said", "reply"), ("007", COMMENT, "nandri")])
    _, scored = client.predict(handle_file(file), text_column="said", api_name="/score_file")
    [row] = read_csv(scored)
    assert (row["id"], row["said"], row["sentiment"]) == ("007", COMMENT, classifier.predict([COMMENT])[0].label)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((["semma"], "some/model"), "Expected auto for the language"),
        ((["semma"], "auto", "false"), "Expected true or false"),
        (([None],), "Expected a list of strings"),
    ],
)
def test_a_bad_call_gets_a_message(client, arguments, message):
    with pytest.raises(AppError, match=message):
        client.predict(*arguments, api_name="/predict")


def test_without_a_model_the_language_is_chosen_or_detected(monkeypatch):
    monkeypatch.setattr("ecmag.pages.service.Classifier", lambda model, other_language: model)
    service = Service(None)
    assert service.classifier(["പാട്ട് പൊളിച്ചു"], "auto", True) == "malayalam"
    assert service.classifier(["പാട്ട് പൊളിച്ചു"], "kannada", True) == "kannada"


def test_the_command_stays_private_whatever_gradios_variables_say(tiny_ngram_checkpoint, monkeypatch, capsys):
    monkeypatch.setenv("GRADIO_TEMP_DIR", "")
    monkeypatch.setenv("GRADIO_ANALYTICS_ENABLED", "True")
    seen = {}

    def launch(demo, **options):
        folder = Path(demo.GRADIO_CACHE)
        seen.update(options, analytics=demo.analytics_enabled, folder=folder, mode=stat.S_IMODE(folder.stat().st_mode))
        return None, "http://127.0.0.1:7860/", None

    monkeypatch.setattr(gradio.Blocks, "launch", launch)
    monkeypatch.setattr(gradio.Blocks, "block_thread", lambda demo: None)
    assert main(["demo", "--model", str(tiny_ngram_checkpoint)]) == 0
    assert (seen["server_name"], seen["share"], seen["analytics"], seen["mode"]) == ("127.0.0.1", False, False, 0o700)
    assert not seen["folder"].exists()
    assert "http://127.0.0.1:7860/" in capsys.readouterr().out


def test_typing_shows_bars_words_and_preprocessed_text_with_markup_as_text(visit, url, classifier):
    page, text = visit(url), f"{MARKUP} {COMMENT}"
    expected = classifier.explain(text)
    page.get_by_label("Comment", exact=True).fill(text)
    assert page.locator(".comment").inner_text() == text
    assert page.locator(".comment mark").all_inner_texts() == [word.text for word in expected.words]
    assert page.locator(".prediction .top").all_inner_texts() == [expected.label, f"{expected.confidence:.0%}"]
    assert page.locator(".preprocessed").inner_text() == expected.preprocessed
    assert (page.title(), page.locator("#explanation img").count()) == ("ECMAG", 0)


def test_a_dropped_file_is_charted_and_downloaded_and_a_bad_one_explained(visit, url, tmp_path):
    page, texts = visit(url), [COMMENT, MARKUP, "mokka"]
    page.get_by_role("tab", name="A file").click()
    page.locator("#upload input").set_input_files(write_csv(tmp_path / "good.csv", zip(["text", *texts])))
    assert page.locator("#chart h3").text_content() == "Comments scored: 3"
    with page.expect_download() as download:
        page.locator("#download a").click()
    assert download.value.suggested_filename == "good-scored.csv"
    assert [row["text"] for row in read_csv(download.value.path())] == texts

    page.get_by_label("Text column").fill("<b>absent</b>")
    page.keyboard.press("Enter")
    message = page.get_by_test_id("toast-text").inner_text()
    assert message.startswith("good.csv")
    assert "<b>absent</b>" in message
    page.locator("#download a").wait_for(state="detached")


def test_each_script_is_drawn_in_its_own_font(visit, tiny_ngram_checkpoint, tmp_path):
    fonts = ["Noto Sans Tamil", "Noto Sans Malayalam", "Noto Sans Kannada", "Noto Color Emoji"]
    installed = subprocess.getoutput("fc-list : family")
    if not all(font in installed for font in fonts):
        pytest.skip("needs the Noto fonts")
    path = tmp_path / "page.html"
    main(["explain", "--text", "பாட்டு പാട്ട് ಹಾಡು 🔥", "--html", str(path), "--model", str(tiny_ngram_checkpoint)])
    page = visit(path.as_uri())
    tools = page.context.new_cdp_session(page)
    tools.send("DOM.enable")
    tools.send("CSS.enable")
    root = tools.send("DOM.getDocument")["root"]["nodeId"]
    words = tools.send("DOM.querySelectorAll", {"nodeId": root, "selector": ".comment mark"})["nodeIds"]
    used = [tools.send("CSS.getPlatformFontsForNode", {"nodeId": word})["fonts"] for word in words]
    assert [font["familyName"] for word in used for font in word] == fonts


@pytest.mark.parametrize("command", [("explain", "--html"), ("evaluate", "--report")])
def test_saved_pages_stand_alone_and_show_markup_as_text(visit, tiny_ngram_checkpoint, tmp_path, command):
    # One of the two labels must be a mistake, so the report shows the comment.
    file = write_csv(tmp_path / "dev.csv", [("text", "label"), (MARKUP, "positive"), (MARKUP, "negative")])
    assert main([*command, str(tmp_path / "page.html"), str(file), "--model", str(tiny_ngram_checkpoint)]) == 0
    page = visit((tmp_path / "page.html").as_uri())
    assert page.locator(".typed").first.inner_text() == MARKUP
    assert page.locator("img, script, link").count() == 0
