import csv
import json
import shutil
import stat
import subprocess
from pathlib import Path
from urllib.request import Request, urlopen

import openpyxl
import pytest

from ecmag import Classifier
from ecmag.cli import main

gradio = pytest.importorskip("gradio")
from gradio_client import Client, handle_file  # noqa: E402
from gradio_client.exceptions import AppError  # noqa: E402

from ecmag.pages.demo import build_demo  # noqa: E402
from ecmag.pages.service import Service  # noqa: E402

EXAMPLE = str(Path(__file__).parents[1] / "examples" / "reviews.csv")
PHONE = 390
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
        ((["semma"], "some/model"), "Expected auto or one of"),
        ((["semma"], "auto", "false"), "Expected true or false"),
        (([None],), "Expected a list of strings"),
    ],
)
def test_a_bad_call_gets_a_message(client, arguments, message):
    with pytest.raises(AppError, match=message):
        client.predict(*arguments, api_name="/predict")


def test_the_default_model_answers_in_any_language_and_names_it():
    answers = Service(None).predict(["പാട്ട് പൊളിച്ചു", "ಹಾಡು ಚೆನ್ನಾಗಿದೆ"], "tamil")
    assert [answer["language"] for answer in answers] == ["malayalam", "kannada"]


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


def test_typing_shows_the_answer_first_and_each_words_weight_with_markup_as_text(visit, url, classifier):
    page, text = visit(url), f"{MARKUP} {COMMENT}"
    expected, language = classifier.explain(text), classifier.predict(text)[0].language
    page.get_by_label("Comment", exact=True).fill(text)
    assert page.locator(".comment").text_content() == text
    answer = page.locator(".explanation > :first-child").inner_text().lower()
    assert answer.startswith(expected.label.replace("_", " "))
    assert language in answer or language == "other"
    shown = page.locator(".comment mark").evaluate_all("all => all.map(m => getComputedStyle(m, '::after').content)")
    assert shown == [f'"{word.weight:+z.1f}"' for word in expected.words]
    assert not page.locator(".preprocessed").is_visible()
    page.get_by_text("How the model got there").click()
    assert page.locator(".preprocessed").inner_text() == expected.preprocessed
    assert (page.title(), page.locator("#explanation img").count()) == ("ECMAG", 0)


def drop(page, path):
    page.locator("#upload input").set_input_files(path)


def choose(page, label, option):
    page.get_by_label(label, exact=True).click()
    page.get_by_role("option", name=option, exact=True).click()
    page.locator("li[role=option]").first.wait_for(state="detached")


def test_a_workbook_is_reported_from_lists_and_a_new_file_starts_afresh(visit, url, tmp_path):
    book = openpyxl.Workbook()
    for sheet in (book.active, book.create_sheet("March")):
        for row in [("text", "shop", "day"), (COMMENT, MARKUP, "03/04/2025"), (MARKUP, "b", "05/04/2025")]:
            sheet.append(row)
    book.save(tmp_path / "two.xlsx")
    page = visit(url)
    page.get_by_role("tab", name="A file").click()
    problem, expect = page.get_by_role("alert"), pytest.importorskip("playwright.sync_api").expect

    drop(page, tmp_path / "two.xlsx")
    assert "more than one sheet" in problem.inner_text()
    assert "--" not in problem.inner_text()
    choose(page, "Sheet", "March")
    page.locator("#notices").get_by_text("sheet 'March'").wait_for()
    expect(problem).to_have_count(0)
    choose(page, "Group by", "shop")
    assert MARKUP.startswith(page.locator("#groups .group b.typed", has_text="img").inner_text().rstrip("…"))
    choose(page, "Date", "day")
    assert "day or the month" in problem.inner_text()
    choose(page, "Order of the dates", "Day first: 31/01")
    page.locator("#trend .chart").get_by_text("3 Apr 2025").wait_for()
    expect(problem).to_have_count(0)

    page.locator("#comments input").fill("ONERROR")
    assert page.locator("#comments li:visible .typed").all_inner_texts() == [MARKUP]
    assert (page.title(), page.locator("#report img, #report script").count()) == ("ECMAG", 0)
    with page.expect_download() as download:
        page.get_by_text("Download the scored file").click()
    assert download.value.suggested_filename == "two-scored.xlsx"
    download.value.save_as(tmp_path / "scored.xlsx")
    comments, summary = openpyxl.load_workbook(tmp_path / "scored.xlsx")
    assert [cell.value for cell in comments["A"]] == ["text", COMMENT, MARKUP]
    assert {"negative", "shop", "2025-04-03"} <= {cell.value for cell in summary["A"]}

    drop(page, write_csv(tmp_path / "next.csv", zip(["comment", "mokka"])))
    page.locator("#notices").get_by_text("Read next.csv").wait_for()
    assert (problem.count(), page.locator("#groups, #trend").count()) == (0, 0)
    expect(page.get_by_label("Group by", exact=True)).to_have_value("Nothing")
    page.set_viewport_size({"width": PHONE, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE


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
    # Each word's weight is drawn with it, in Latin figures.
    assert [{font["familyName"] for font in word} - {"Noto Sans"} for word in used] == [{font} for font in fonts]


@pytest.mark.parametrize("scheme", ["light", "dark"])
@pytest.mark.parametrize("command", ["explain --html", "evaluate --report", "report --by 1 --about img --date 3 -o"])
def test_saved_pages_fit_a_phone_and_show_markup_as_text(visit, tiny_ngram_checkpoint, tmp_path, command, scheme):
    # One of the two labels must be a mistake, so the evaluation shows the comment.
    text = f"{MARKUP} {'அ' * 60}"
    rows = [("text", "label", "day"), (text, "positive", "2025-01-01"), (text, "negative", "2025-01-09")]
    file, path = write_csv(tmp_path / "dev.csv", rows), tmp_path / "page.html"
    assert main([*command.split(), str(path), str(file), "--model", str(tiny_ngram_checkpoint)]) == 0
    page = visit(path.as_uri())
    page.set_viewport_size({"width": PHONE, "height": 800})
    page.emulate_media(color_scheme=scheme)
    page.locator("details").evaluate_all("all => all.forEach(details => details.open = true)")
    assert page.locator("p.typed").first.text_content() == text
    assert page.locator("p.typed").first.bounding_box()["width"] > 0.8 * PHONE
    assert page.locator("html, section").evaluate_all("all => all.every(box => box.scrollWidth <= box.clientWidth)")
    assert page.locator("img, link, script").count() == command.startswith("report")
    lightness = page.evaluate("Number(getComputedStyle(document.body).backgroundColor.match(/\\d+/))")
    assert (lightness > 128) == (scheme == "light")


def test_a_saved_reports_comments_can_be_searched_filtered_and_ordered(visit, tmp_path):
    assert main(["report", EXAMPLE, "--by", "product", "-o", str(tmp_path / "page.html")]) == 0
    page, rows = visit((tmp_path / "page.html").as_uri()), read_csv(EXAMPLE)
    shown = page.locator("#comments li:visible .typed")
    page.get_by_text("Show more").click()
    assert shown.count() == 20
    page.get_by_label("Order").select_option("likes")
    assert shown.first.inner_text() == max(rows, key=lambda row: int(row["likes"]))["comment"]
    page.get_by_label("Product").select_option(label="Nila mixer")
    page.get_by_label("Search").fill("NOISE")
    wanted = {row["comment"] for row in rows if row["product"] == "Nila mixer" and "noise" in row["comment"].lower()}
    assert set(shown.all_inner_texts()) == wanted
