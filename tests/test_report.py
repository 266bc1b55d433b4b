"""Most of these report on files that are already scored, so that every label is known."""

import csv
import json
import random
import stat
from datetime import UTC, datetime, timedelta
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pyarrow.parquet as pq
import pytest

import ecmag
from ecmag.analysis.correction import Correction
from ecmag.analysis.shares import estimate_shares
from ecmag.cli import main
from ecmag.tables.labels import LABELS

EXAMPLE = Path(__file__).parents[1] / "examples" / "reviews.csv"


def write_csv(path, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return path


def scored(text, label, **columns):
    probabilities = {f"p_{name}": 0.8 if name == label else 0.05 for name in LABELS}
    return {"text": text, **columns, "sentiment": label, "confidence": 0.8, **probabilities}


def some(count, label, text="it is so", **columns):
    """Comments that are no copies of each other, and have no subject but what `text` has."""
    return [scored(f"{text} {random.getrandbits(60)}", label, **columns) for _ in range(count)]


@pytest.fixture
def report(tmp_path):
    return lambda rows, **options: ecmag.report(write_csv(tmp_path / "comments.csv", rows), **options)


@pytest.fixture
def run(capsys):
    return lambda *arguments: (main(list(map(str, arguments))), *capsys.readouterr())


def names(themes):
    return [theme["theme"] for theme in themes]


def messages(figures):
    return " ".join(notice["message"] for notice in figures["notices"])


def test_another_models_scores_are_counted_with_wilsons_interval(report):
    figures = report(some(30, "negative") + some(70, "positive"))
    assert (figures["method"], figures["model"], figures["comments"]) == ("counted", None, 100)
    assert figures["shares"]["negative"] == {"share": 0.3, "low": 0.2189, "high": 0.3958, "count": 30}


def test_the_command_and_the_function_give_the_same_figures(run):
    status, output, _ = run("report", EXAMPLE, "--json", "--by", "product", "--about", "camera")
    assert status == 0
    assert json.loads(output) == ecmag.report(EXAMPLE, by="product", about=["camera"])


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".jsonl", ".parquet"])
def test_a_file_gives_one_report_before_and_after_it_is_scored(run, tmp_path, suffix):
    run("predict", EXAMPLE, "-o", tmp_path / f"scored{suffix}")
    files = (EXAMPLE, tmp_path / f"scored{suffix}")
    before, after = (ecmag.report(file, by="product", date="date") for file in files)
    assert "already scored" in messages(after)
    assert before | {"file": "", "notices": []} == after | {"file": "", "notices": []}


def test_a_label_that_the_user_corrected_wins(report):
    rows = [*some(9, "positive"), scored("not so", "positive") | {"sentiment": "Negative"}]
    assert report(rows)["shares"]["negative"]["count"] == 1


def test_a_model_that_is_named_scores_anew(report, tiny_ngram_checkpoint):
    figures = report(some(20, "mixed"), model=tiny_ngram_checkpoint)
    assert figures["model"] == str(tiny_ngram_checkpoint)
    assert "scored anew" in messages(figures)


def test_rows_without_text_are_counted_apart(report):
    figures = report([*some(3, "negative"), scored(" ", "positive")])
    assert (figures["comments"], figures["without_text"], figures["shares"]["negative"]["share"]) == (3, 1, 1)


def test_weights_are_read_as_exports_write_them(report):
    rows = some(1, "negative", likes="1.2K") + some(1, "negative", likes="1,800") + some(1, "neutral", likes="")
    figures = report(rows + some(1000, "positive", likes=1), weight="likes")
    assert figures["shares"]["negative"]["share"] == 0.75
    # Two comments carry most of the weight, so little is known.
    assert figures["shares"]["negative"]["low"] < 0.4


@pytest.mark.parametrize(
    ("cell", "message"), [("many", "line 2"), ("-3", "0 or more"), ("inf", "line 2"), ("0", "every")]
)
def test_a_bad_weight_is_refused(report, cell, message):
    with pytest.raises(ecmag.ECMAGError, match=message):
        report(some(2, "negative", likes=cell), weight="likes")


def test_three_comments_cannot_top_the_groups(report):
    rows = some(3, "negative", video="tiny")
    for video, negative in {"calm": 5, "usual": 22, "angry": 40}.items():
        rows += some(negative, "negative", video=video) + some(100 - negative, "positive", video=video)
    groups = [(group["name"], group["stands_out"]) for group in report(rows, by="video")["groups"]]
    assert groups == [("angry", "more"), ("usual", None), ("calm", "less"), ("tiny", None)]


def test_groups_that_differ_by_chance_are_seldom_marked(report):
    draw, alarms = random.Random(0), 0
    for _ in range(20):
        labels = draw.choices(["negative", "positive"], [1, 4], k=600)
        rows = [scored("so", label, video=row % 20) for row, label in enumerate(labels)]
        alarms += any(group["stands_out"] for group in report(rows, by="video")["groups"])
    assert alarms <= 3


def test_a_theme_joins_its_spellings_and_leaves_out_function_and_sentiment_words(report):
    spellings = ["battery", "battery", "Battery", "betri", "பேட்டரி", "ബാറ്ററി", "ಬ್ಯಾಟರಿ", "బ్యాటరీ", "பேட்டரியை"]
    rows = [row for typed in spellings for row in some(1, "negative", f"intha {typed} romba mosam, worst")]
    [theme] = report(rows + some(30, "positive", "camera super"))["themes"]["negative"]
    assert (theme["theme"], theme["comments"], len(theme["quotes"])) == ("battery", 9, 3)
    assert set(theme["spellings"]) <= set(spellings)


def test_words_that_go_together_are_one_theme(report):
    rows = some(5, "negative", "the flash sale is a joke") + some(2, "negative", "பிளாஷ் சேல் வேஸ்ட்")
    [theme] = report(rows + some(20, "positive", "lovely design"))["themes"]["negative"]
    assert (theme["spellings"], theme["comments"]) == (["flash sale", "பிளாஷ் சேல்"], 7)


def test_a_subject_of_both_sides_alike_is_no_theme(report):
    rows = some(10, "negative", "phone is bad, and the hinge too") + some(10, "positive", "phone is good, and the lens")
    themes = report(rows)["themes"]
    assert (names(themes["negative"]), names(themes["positive"])) == (["hinge"], ["lens"])


def test_each_group_has_its_own_themes(report):
    rows = some(5, "negative", "bad remote", product="tv") + some(5, "negative", "bad motor", product="fan")
    groups = report(rows, by="product")["groups"]
    assert {group["name"]: names(group["themes"]["negative"]) for group in groups} == {
        "tv": ["remote"],
        "fan": ["motor"],
    }


def test_copies_count_once_in_themes_and_every_time_in_shares(report):
    copies = [scored(text, "negative") for text in ["Boycott this brand", "boycott this  brand!! 😡"] * 20]
    figures = report(copies + some(4, "negative", "bad hinge") + some(6, "positive"))
    assert (figures["copies"], names(figures["themes"]["negative"])) == (39, ["hinge"])
    assert figures["shares"]["negative"]["count"] == 44


def test_a_large_files_themes_come_from_a_sample_and_are_scaled_up(report, monkeypatch):
    monkeypatch.setattr("ecmag.analysis.reasons.WHOLE_TEXT", 30_000)
    monkeypatch.setattr("ecmag.analysis.report.CHUNK_ROWS", 500)
    random.seed(0)
    figures = report(some(1000, "negative", "bad hinge") + some(2000, "positive"))
    assert figures["themes"]["fraction_read"] < 0.5
    assert figures["themes"]["negative"][0]["comments"] == pytest.approx(1000, rel=0.15)


def test_the_most_negative_and_the_most_liked_are_found_anywhere_in_a_long_file(report, monkeypatch):
    monkeypatch.setattr("ecmag.analysis.report.CHUNK_ROWS", 500)
    rows = some(2500, "negative", likes=1)
    rows[1700] |= {"text": "the worst", "p_negative": 0.99}
    rows[2400] = scored("the favourite", "neutral", likes=900)
    highlights = report(rows)["highlights"]
    assert len(highlights) <= 1500
    assert highlights[0]["text"] == "the worst"
    assert max(highlights, key=lambda comment: comment["likes"])["text"] == "the favourite"


def dated(*dates, label="neutral"):
    return [scored("so", label, when=date) for date in dates]


@pytest.mark.parametrize(
    ("days", "unit", "start"),
    [
        (1, "hour", "2025-01-15T09:00"),
        (20, "day", "2025-01-15"),
        (200, "week", "2025-01-13"),
        (900, "month", "2025-01-01"),
    ],
)
def test_the_trends_unit_suits_the_span(report, days, unit, start):
    first = datetime(2025, 1, 15, 9, 30)
    trend = report(dated(first, first + timedelta(days)), date="when")["trend"]
    assert (trend["unit"], trend["periods"][0]["start"], len(trend["periods"])) == (unit, start, 2)


@pytest.mark.parametrize(
    "cell",
    [
        "2025-03-14T21:05:00Z",
        "2025-03-14 21:05:00+05:30",
        "2025/03/14 21:05",
        "14/03/2025, 9:05 pm",
        "3/14/25, 9:05\u202fPM",
        "14.03.2025 21.05",
        "21:05, 14/03/2025",
        "14-Mar-25 21:05",
        "March 14, 2025 at 9:05 p.m.",
        "Fri Mar 14 21:05:00 +0000 2025",
        int(datetime(2025, 3, 14, 21, 5, tzinfo=UTC).timestamp()),
        int(datetime(2025, 3, 14, 21, 5, tzinfo=UTC).timestamp() * 1000),
        45730.88,
    ],
)
def test_dates_are_read_as_exports_write_them(report, cell):
    assert report(dated(cell), date="when")["trend"]["periods"][0]["start"] == "2025-03-14T21:00"


def test_any_cell_is_a_date_or_is_counted_as_none(report):
    draw = random.Random(0)
    pieces = [*"0123456789/.-: ,+TZ", "2025", "12", "99999999999", "Jan", "pm", "ago", "௫", "²", "e9"]
    cells = ["".join(draw.choices(pieces, k=draw.randint(1, 9))) for _ in range(3000)]
    figures = report(dated("2025-01-01", *cells), date="when", date_order="day-first")
    undated = 3001 - sum(period["comments"] for period in figures["trend"]["periods"])
    assert f"{undated:,} comments had no date" in messages(figures)


def test_an_unclear_day_and_month_gets_a_question_and_takes_an_answer(report):
    rows = dated("03/04/2025", "05/04/2025")
    with pytest.raises(ecmag.ECMAGError, match=r"03/04/2025.*--date-order"):
        report(rows, date="when")
    assert report(rows, date="when", date_order="day-first")["trend"]["periods"][0]["start"] == "2025-04-03"
    assert report(rows, date="when", date_order="month-first")["trend"]["periods"][0]["start"] == "2025-03-04"


def test_one_clear_date_settles_the_others(report):
    assert report(dated("03/04/2025", "13/04/2025"), date="when")["trend"]["periods"][0]["start"] == "2025-04-03"


def test_a_column_without_dates_is_refused(report):
    with pytest.raises(ecmag.ECMAGError, match="holds no dates"):
        report(dated("2 days ago", "5"), date="when")


def test_a_known_exports_dates_are_found(tmp_path):
    chat = tmp_path / "chat.txt"
    chat.write_text("13/01/2025, 9:05 pm - Anu: semma padam\n20/01/2025, 10:00 am - Bala: mokka\n", encoding="utf-8")
    assert [period["start"] for period in ecmag.report(chat)["trend"]["periods"]] == ["2025-01-13", "2025-01-20"]


def test_unclear_dates_that_nobody_asked_for_cost_only_the_trend(tmp_path):
    chat = tmp_path / "chat.txt"
    chat.write_text("03/01/2025, 9:05 pm - Anu: semma padam\n", encoding="utf-8")
    figures = ecmag.report(chat)
    assert (figures["comments"], figures["trend"]) == (1, None)
    assert "does the day or the month come first?" in messages(figures)


def test_a_folders_files_are_groups_and_their_path_is_not_shown(tmp_path):
    for name in ("april", "august"):
        write_csv(tmp_path / f"{name}.csv", [{"text": f"semma {name}"}])
    figures = ecmag.report(tmp_path, by="file")
    assert {group["name"] for group in figures["groups"]} == {"april.csv", "august.csv"}
    assert str(tmp_path) not in json.dumps(figures)


def test_each_name_gets_the_sentiment_of_its_own_part(report):
    rows = [
        {"text": text} for text in ["Vijay mass, Ajith waste", "அஜித் மோசம் ஆனா விஜய் அருமை", "Vijay is better than Ajith"]
    ]
    vijay, ajith, kamal = report(rows, about=["Vijay", "Ajith", "Kamal"])["about"]
    assert (vijay["shares"]["positive"]["count"], ajith["shares"]["negative"]["count"], kamal["comments"]) == (3, 3, 0)


def test_a_correction_undoes_a_known_confusion_and_its_interval_never_closes():
    # The model gives the wrong one of two labels to a fifth of the comments, so a true 60% counts as 56%.
    correction = Correction(np.linalg.inv([[0.8, 0.2], [0.2, 0.8]]), np.array([0.1, 0.1]), 0.5)
    answers = np.repeat([0, 1], [56_000, 44_000])
    shares = estimate_shares([(answers, np.zeros_like(answers), np.ones(len(answers)))], 1, 2, correction)
    assert shares.estimates[0] == pytest.approx([0.6, 0.4], abs=1e-3)
    assert shares.intervals()[:, 0, 0] == pytest.approx([0.5, 0.7], abs=1e-3)


def test_the_default_models_shares_hold_a_backlash_in_real_comments(report, data_dir):
    dev = pq.read_table(data_dir / "labelled" / "dev.parquet").to_pylist()
    sides = [
        [row for row in dev if row["source"] == "youtube-tamil" and (row["label"] == "negative") == side]
        for side in (1, 0)
    ]
    figures = report([{"text": row["text"]} for row in sides[0][:480] + sides[1][:320]])
    negative = figures["shares"]["negative"]
    assert figures["method"] == "corrected"
    assert abs(negative["share"] - 0.6) < abs(negative["count"] / 800 - 0.6)
    assert negative["low"] < 0.6 < negative["high"]


def test_a_backlash_is_seen_to_rise_and_its_day_gets_themes(report):
    rows = [row for day in range(1, 6) for row in some(20, "positive", when=f"2025-01-0{day}")]
    trend = report(rows + some(20, "negative", "bad update", when="2025-01-05"), date="when")["trend"]
    assert (trend["direction"], trend["periods"][-1]["stands_out"]) == ("rising", "more")
    assert names(trend["periods"][-1]["themes"]["negative"]) == ["update"]


def test_a_sample_is_fair_repeatable_and_without_the_models_answers(run, tmp_path):
    rows = [scored(f"comment {row}" if row % 10 else "", "positive", id=row) for row in range(2000)]
    arguments = ("sample", write_csv(tmp_path / "all.csv", rows), "--random", "-n", 300)
    sample = list(csv.DictReader(run(*arguments)[1].splitlines()))
    assert list(sample[0]) == ["text", "id", "label"]
    assert len({row["text"] for row in sample} - {""}) == 300
    assert 120 < sum(int(row["id"]) < 1000 for row in sample) < 180
    assert run(*arguments)[1] == run(*arguments)[1] != run(*arguments, "--seed", 1)[1]


def test_a_sample_never_replaces_one_that_may_have_been_labelled(run, tmp_path):
    arguments = ("sample", EXAMPLE, "--random", "-n", 5, "-o", tmp_path / "check.csv")
    assert [run(*arguments)[0], run(*arguments)[0], run(*arguments, "--force")[0]] == [0, 1, 0]


def test_checked_rows_mend_a_models_bias_and_narrow_the_samples_interval(run, tmp_path):
    # 40% are negative, and the model takes a quarter of those for neutral.
    truths = {"negative": "negative", "neutral": "negative", "positive": "positive"}
    rows = some(1500, "negative", "=so") + some(500, "neutral") + some(3000, "positive")
    file, check = write_csv(tmp_path / "all.csv", rows), tmp_path / "check.xlsx"
    run("sample", file, "--random", "-n", 200, "-o", check)
    book, answers = openpyxl.load_workbook(check), {row["text"]: truths[row["sentiment"]] for row in rows}
    for text, label in book.active.iter_rows(min_row=2):
        label.value = answers[text.value]
    book.save(check)
    figures = ecmag.report(file, checked=check)
    negative = figures["shares"]["negative"]
    assert (figures["method"], figures["checked"]) == ("checked", 200)
    assert 0.3 < negative["low"] < 0.4 < negative["high"] < negative["low"] + 0.1  # 200 rows alone give 0.13


def test_checked_rows_that_are_not_random_or_not_the_files_are_noticed(report, tmp_path):
    rows = some(100, "negative") + some(300, "positive")
    check = write_csv(tmp_path / "check.csv", [{"text": row["text"], "label": "negative"} for row in rows[:60]])
    assert "does not look like a random sample" in messages(report(rows, checked=check))
    with pytest.raises(ecmag.ECMAGError, match="found 0"):
        report(rows[60:], checked=check)


def test_a_page_replaces_only_an_earlier_page_and_is_as_private_as_its_input(run, tmp_path):
    file, page = write_csv(tmp_path / "comments.csv", some(3, "negative")), tmp_path / "report.html"
    file.chmod(0o600)
    page.write_text("mine")
    assert [run("report", file, "-o", page, *flags)[0] for flags in ([], ["--force"], [])] == [1, 0, 0]
    assert stat.S_IMODE(page.stat().st_mode) == 0o600
    assert str(tmp_path) not in page.read_text(encoding="utf-8")


def test_the_page_stays_under_five_megabytes_whatever_the_comments(run, tmp_path):
    rows = []
    for video in range(110):
        for label in ("negative", "positive"):
            for subject in ("hinge", "remote", "motor", "ticket", "lens") if label == "negative" else ("sky", "cake"):
                name = f"{video}{'🎬' * 150}"
                rows += some(3, label, f"{subject} {video}", video=name, likes=random.randint(0, 99))
    rows = [row | {"text": row["text"] + " " + '"' * 500} for row in rows]
    assert run("report", write_csv(tmp_path / "long.csv", rows), "--by", "video", "-o", tmp_path / "page.html")[0] == 0
    assert (tmp_path / "page.html").stat().st_size < 5_000_000


@pytest.mark.parametrize("suffix", [".jsonl", ".parquet"])
def test_a_sample_keeps_its_columns_types(tmp_path, suffix):
    source, sample = tmp_path / f"comments{suffix}", tmp_path / "sample.parquet"
    table = pd.DataFrame({"id": [1, 2, 3], "text": ["super", "waste", "eppo"]})
    if suffix == ".parquet":
        table.to_parquet(source)
    else:
        table.to_json(source, orient="records", lines=True)
    assert main(["sample", str(source), "--random", "-n", "3", "-o", str(sample)]) == 0
    assert sorted(pq.read_table(sample)["id"].to_pylist()) == [1, 2, 3]
