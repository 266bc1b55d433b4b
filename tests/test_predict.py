import csv
import errno
import gzip
import io
import json
import os
import signal
import subprocess
import sys
from datetime import UTC, datetime, time
from decimal import Decimal
from pathlib import Path

import numpy as np
import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from ecmag import Classifier, ECMAGError, Scores
from ecmag.cli import main
from ecmag.inference.scoring_files import score_file, score_table
from ecmag.tables import atomic_output, open_table

from .files import comments

EXAMPLE = Path(__file__).parent.parent / "examples" / "comments.csv"
quick = settings(derandomize=True, max_examples=25, deadline=None, suppress_health_check=list(HealthCheck))
pieces = [*",;\t\"'\n\r =-@\\<&\0\x1b\uffff", "_x000D_", "_x0041", "#N/A", "படம்", "🔥", "007", "null"]
awkward_text = st.lists(st.sampled_from(pieces), min_size=1).map("".join)


class Keywords:
    """A classifier whose answers a test can foresee."""

    labels, languages = ("good", "bad"), ()

    def score(self, texts):
        probabilities = np.array([[0.75, 0.25] if "semma" in text else [0.1, 0.9] for text in texts]).reshape(-1, 2)
        languages = ["tamil" if any(map(str.isalpha, text)) else "" for text in texts] if self.languages else None
        return Scores(probabilities, languages, np.array([len(text) > 50 for text in texts]), {}, probabilities)


class Unusable(Keywords):
    def score(self, texts):
        pytest.fail("the work began")


class Polyglot(Keywords):
    languages = ("tamil", "english")


@pytest.fixture
def score(tmp_path):
    """Scores content as a file, and gives the output's path."""

    def score(content, output="out.csv", *, name="in.csv", classifier=None, **options):
        (tmp_path / name).write_bytes(content.encode())
        score.summary = score_file(classifier or Keywords(), tmp_path / name, tmp_path / output, **options)
        return tmp_path / output

    return score


def csv_rows(path, separator=","):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file, delimiter=separator))


def test_columns_are_added_and_a_row_with_no_text_stays(score):
    assert score("id,text\n007,semma\n\nNA, \nnull,படம்\n").read_text(encoding="utf-8") == (
        "\ufeffid,text,sentiment,confidence,p_good,p_bad\n"
        "007,semma,good,0.75,0.75,0.25\n"
        "NA, ,,,,\n"
        "null,படம்,bad,0.9,0.1,0.9\n"
    )


def test_a_header_alone_gives_a_header(score):
    assert csv_rows(score("text\n")) == [["text", "sentiment", "confidence", "p_good", "p_bad"]]


def test_no_column_is_overwritten(score):
    header, row = csv_rows(score("text,Sentiment\nsemma,mine\n"))
    assert header == ["text", "Sentiment", "ecmag_sentiment", "ecmag_confidence", "ecmag_p_good", "ecmag_p_bad"]
    assert row[1:3] == ["mine", "good"]


def test_repeated_and_empty_names_hide_no_cell_in_json(score):
    record = json.loads(score(",text,x,x,x_4\n0,a,1,2,3\n", "out.jsonl").read_text())
    assert list(record.items())[:5] == [("column_1", "0"), ("text", "a"), ("x", "1"), ("x_4_4", "2"), ("x_4", "3")]


def test_order_is_kept_across_chunks(score):
    texts = [f"{'semma' if number % 3 else 'mokka'} {number}" for number in range(45_000)]
    rows = csv_rows(score("\n".join(texts), name="in.txt"))[1:]
    assert [row[:2] for row in rows] == [[text, "good" if "semma" in text else "bad"] for text in texts]


@pytest.mark.parametrize("output", ["out.xlsx", "out.parquet", "out.json", "out.jsonl.gz", "out.csv.gz"])
@quick
@given(st.lists(awkward_text, min_size=1, max_size=8))
def test_any_cells_come_back_as_they_went_in(score, output, texts):
    with open_table(score(json.dumps(texts), output, name="in.json", verbatim=True)) as table:
        cells = [cell for chunk in table.chunks() for cell in chunk.columns[0]]
    # A sheet or CSV row with nothing at all in it reads back as no row.
    assert list(filter(str.strip, cells)) == list(filter(str.strip, texts))


@pytest.mark.parametrize(("output", "separator"), [("out.csv", ","), ("out.tsv", "\t")])
@quick
@given(st.lists(awkward_text, min_size=1))
def test_the_csv_module_reads_what_is_written(score, output, separator, texts):
    rows = csv_rows(score(json.dumps(texts), output, name="in.json", verbatim=True), separator)
    assert [row[0] for row in rows[1:]] == texts


def test_formulas_get_an_apostrophe_and_numbers_do_not(score):
    cells = ["=1+1", "+ve movie", "-1+2", "@Vijay", "-", "-5", "+91.5", "-1e3", "a=b", "'=1"]
    header, *rows = csv_rows(score("text,=x\n" + "".join(f"a,{cell}\n" for cell in cells)))
    assert header[1] == "'=x"
    assert [row[1] for row in rows] == ["'" + cell for cell in cells[:5]] + cells[5:]


def test_xlsx_holds_comments_and_long_ids_as_strings(score):
    content = '{"text": "=1+1", "id": 12345678901234567, "likes": 3, "note": "#N/A"}'
    row = openpyxl.load_workbook(score(content, "out.xlsx", name="in.jsonl")).active[2]
    assert [(cell.value, cell.data_type) for cell in row[:6]] == [
        *[("=1+1", "s"), ("12345678901234567", "s"), (3, "n"), ("#N/A", "s")],
        *[("bad", "s"), (0.9, "n")],
    ]


def test_a_cell_too_long_for_excel_is_refused(score):
    with pytest.raises(ECMAGError, match=r"starts 'aaa.* 32,767"):
        score("text\nok\n" + "a" * 32_768, "out.xlsx")


def test_too_many_rows_for_excel_are_refused_before_the_work(score):
    with pytest.raises(ECMAGError, match="A sheet holds 1,048,575 rows"):
        score("a\n" * 1_048_576, "out.xlsx", name="in.txt", classifier=Unusable())


def test_parquet_keeps_its_types(tmp_path):
    table = pa.table(
        {
            "text": pa.array(["semma", None], pa.large_string()),
            "id": pa.array([2**64 - 1, None], pa.uint64()),
            "when": pa.array([1_700_000_000_123_456_789, None], pa.timestamp("ns", "Asia/Kolkata")),
            "paid": [Decimal("1.10"), None],
            "video": pa.array(["a", "a"]).dictionary_encode(),
            "tags": [{"names": ["x"]}, None],
        }
    )
    pq.write_table(table, tmp_path / "in.parquet")
    score_file(Keywords(), tmp_path / "in.parquet", tmp_path / "out.parquet")
    scored = pq.read_table(tmp_path / "out.parquet")
    assert scored.select(table.column_names).equals(pq.read_table(tmp_path / "in.parquet"))
    assert scored["confidence"].to_pylist() == [0.75, None]


def test_json_becomes_typed_parquet_with_no_digit_lost(score):
    content = '{"text": "a", "likes": 1, "id": 1, "x": 1}\n{"text": "b", "id": 12345678901234567890123, "x": 0.5}'
    table = pq.read_table(score(content, "out.parquet", name="in.jsonl"), columns=["likes", "id", "x"])
    assert table.to_pydict() == {"likes": [1, None], "id": ["1", "12345678901234567890123"], "x": [1.0, 0.5]}


def test_typed_cells_are_spelt_out_in_csv(tmp_path):
    columns = {"text": ["a"], "when": [datetime(2025, 3, 1, tzinfo=UTC)], "tags": [["படம்"]], "heart": [True]}
    pq.write_table(pa.table(columns), tmp_path / "in.parquet")
    score_file(Keywords(), tmp_path / "in.parquet", tmp_path / "out.csv.gz")
    rows = list(csv.reader(io.StringIO(gzip.decompress((tmp_path / "out.csv.gz").read_bytes()).decode())))
    assert rows[1][:4] == ["a", "2025-03-01T00:00:00+00:00", '["படம்"]', "true"]


def test_the_summary_counts_each_label_and_group(score):
    score("video,text\nLeo,semma\nJailer,mokka\nJailer,semma\nJailer,semma\nLeo,\n", by="Video")
    assert str(score.summary).splitlines() == [
        "Scored 4 comments. 1 row had no text.",
        "  3  75.0%  good",
        "  1  25.0%  bad",
        "",
        "  comments      good      bad  video",
        "         3   2 (67%)  1 (33%)  Jailer",
        "         1  1 (100%)   0 (0%)  Leo",
    ]


@pytest.mark.parametrize(
    ("output", "message"),
    [("in.csv", "is the input"), ("out.doc", "expected .xlsx"), ("no/out.csv", "no folder"), (".", "is a folder")],
)
def test_a_bad_output_is_refused_and_the_input_is_untouched(score, tmp_path, output, message):
    with pytest.raises(ECMAGError, match=message):
        score("text\nsemma\n", output)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("in.csv", "text\nsemma\n")]


@pytest.mark.parametrize("output", ["out.csv", "out.xlsx", "out.parquet", "out.json.gz"])
def test_a_full_disk_leaves_the_old_output(score, tmp_path, output):
    class Failing(Keywords):
        def score(self, texts):
            raise OSError(errno.ENOSPC, "No space left on device")

    (tmp_path / output).write_text("old")
    with pytest.raises(OSError, match=output):
        score("text\nsemma\n", output, classifier=Failing(), force=True)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in.csv", output]
    assert (tmp_path / output).read_text() == "old"


@pytest.mark.parametrize("output", ["out.csv", "out.tsv.gz", "out.xlsx", "out.parquet", "out.json", "out.jsonl"])
def test_an_earlier_output_is_replaced_and_another_file_needs_force(score, tmp_path, output):
    (tmp_path / output).write_text("my work")
    with pytest.raises(ECMAGError, match="--force"):
        score("text\nfirst\n", output)
    assert (tmp_path / output).read_text() == "my work"
    score("text\nfirst\n", output, force=True, classifier=Polyglot())
    assert comments(score("text\nsecond\n", output)) == ["second"]


def test_an_output_that_was_worked_on_is_the_user_s(score):
    book = openpyxl.load_workbook(path := score("text\nsemma\n", "out.xlsx"))
    book.create_sheet("My notes")
    book.save(path)
    path = score("text\nsemma\n", "out.csv")
    path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))  # as Excel saves it
    for output in ("out.xlsx", "out.csv"):
        with pytest.raises(ECMAGError, match="--force"):
            score("text\nsemma\n", output)


def test_force_replaces_neither_a_read_only_file_nor_standard_input(score, tmp_path, monkeypatch):
    path = score("text\nsemma\n")
    with path.open() as file, pytest.raises(ECMAGError, match="is the input"):
        monkeypatch.setattr(sys, "stdin", file)
        score_file(Keywords(), "-", path, force=True)
    path.chmod(0o444)
    with pytest.raises(ECMAGError, match="read-only"):
        score("text\nsemma\n", force=True)


@pytest.mark.parametrize(("given", "expected"), [(0o600, 0o600), (0o400, 0o600), (0o640, 0o640), (0o444, 0o644)])
def test_an_output_is_no_more_readable_than_its_input(score, tmp_path, given, expected):
    (path := score("text\nsemma\n")).chmod(0o644)
    (tmp_path / "in.csv").chmod(given)
    score_file(Keywords(), tmp_path / "in.csv", path)
    assert path.stat().st_mode & 0o777 == expected


def test_a_folder_that_cannot_be_written_is_named_as_the_user_gave_it(score, tmp_path, monkeypatch):
    def refuse(path, *_):
        raise PermissionError(errno.EACCES, "Permission denied", path)

    monkeypatch.setattr(os, "mkdir", refuse)  # permissions do not stop root
    with pytest.raises(PermissionError) as error:
        score("text\nsemma\n")
    assert error.value.filename == str(tmp_path / "out.csv")


def test_too_many_columns_for_excel_are_refused_before_the_work(score):
    with pytest.raises(ECMAGError, match="A sheet holds 16,384 columns"):
        score("text" + ",x" * 17_000 + "\nsemma" + ",1" * 17_000, "out.xlsx", classifier=Unusable())


def test_language_comes_last_and_a_user_s_own_renames_only_ours(score):
    assert csv_rows(score("text,Language\nsemma,ta\n🔥,\n", classifier=Polyglot())) == [
        ["text", "Language", "sentiment", "confidence", "p_good", "p_bad", "ecmag_language"],
        ["semma", "ta", "good", "0.75", "0.75", "0.25", "tamil"],
        ["🔥", "", "bad", "0.9", "0.1", "0.9", ""],
    ]


def test_cuts_and_apostrophes_are_notices_on_the_summary(score):
    score(f"text\n=) semma\n@Mala\n{'long ' * 20}\n")
    notices = {notice.kind: notice.message for notice in score.summary.notices}
    assert "3 rows" in notices["read"] and "cut 1 comment," in notices["cut"] and "2 cells" in notices["guarded"]


def test_nan_is_null_in_json(score):
    text = score('{"text": "NaN", "a": NaN, "b": [Infinity]}', "out.json", name="in.jsonl").read_text()
    assert list(json.loads(text, parse_constant=pytest.fail)[0].values())[:3] == ["NaN", None, [None]]


def test_a_workbook_keeps_dates_and_takes_a_second_sheet(tmp_path):
    cells = {"text": "a", "when": datetime(2025, 3, 1, 9, 30), "at": time(9, 30), "heart": True}
    pq.write_table(pa.Table.from_pylist([cells]), tmp_path / "in.parquet")
    with open_table(tmp_path / "in.parquet") as table:
        score_table(Keywords(), table, tmp_path / "out.xlsx", sheets={"Q&A": [["Shares"], ["good", 0.5]]})
    rows, shares = (list(sheet.values) for sheet in openpyxl.load_workbook(tmp_path / "out.xlsx"))
    assert (rows[1][:4], shares) == (tuple(cells.values()), [("Shares", None), ("good", 0.5)])


def test_a_terminal_s_smaller_steps_give_the_same_output(save, tmp_path, monkeypatch):
    files = [save("".join(f"semma {number}\nmokka\n" for number in range(200)), name) for name in ("a.txt", "b.txt")]
    score_file(Keywords(), files, tmp_path / "plain.csv")
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    score_file(Keywords(), files, tmp_path / "stepped.csv", progress=True)
    assert csv_rows(tmp_path / "stepped.csv") == csv_rows(tmp_path / "plain.csv")


def test_a_late_fault_prints_no_row(tmp_path, capsys):
    (tmp_path / "in.csv").write_text("id,text\n" + "1,a\n" * 200_000 + "2,a,b\n")
    with pytest.raises(ECMAGError, match="line 200002"):
        score_file(Keywords(), tmp_path / "in.csv", None)
    assert not capsys.readouterr().out


def test_a_group_may_be_nested_and_cannot_steer_the_terminal(score):
    score(json.dumps([{"text": "semma", "by": {"name": "\u202eMala"}}]), name="in.json", by="by.name")
    assert str(score.summary).endswith("\\u202eMala")


def test_a_flag_given_twice_is_refused(capsys):
    with pytest.raises(SystemExit):
        main(["predict", str(EXAMPLE), "--by", "video", "--by", "id"])
    assert "--by: given twice" in capsys.readouterr().err


def test_several_files_of_several_languages_are_scored_together(tiny_ngram_checkpoint, save, capsys):
    files = save("படம் மிகவும் அருமையாக இருந்தது", "a.txt"), save("സിനിമ വളരെ നന്നായിട്ടുണ്ട്", "b.txt")
    assert main(["predict", *map(str, files), "--model", str(tiny_ngram_checkpoint)]) == 0
    out, err = capsys.readouterr()
    rows = [(Path(row["file"]).name, row["language"]) for row in csv.DictReader(io.StringIO(out))]
    predictions = Classifier(tiny_ngram_checkpoint).predict([file.read_text(encoding="utf-8") for file in files])
    assert rows == [(file.name, each.language) for file, each in zip(files, predictions, strict=True)]
    assert "Read 2 files, 2 rows" in err and "plain counts" in err and "ecmag report" in err


def test_replacing_a_file_keeps_its_link_and_permissions(tmp_path):
    (tmp_path / "private").touch(0o600)
    (tmp_path / "link").symlink_to("private")
    with atomic_output(tmp_path / "link") as path:
        path.write_text("new")
    assert (tmp_path / "private").read_text() == "new"
    assert (tmp_path / "private").stat().st_mode & 0o777 == 0o600


def test_the_command_gives_the_classifier_s_answers(tiny_ngram_checkpoint, capsys):
    assert main(["predict", str(EXAMPLE), "--model", str(tiny_ngram_checkpoint), "--by", "video"]) == 0
    out, err = capsys.readouterr()
    rows = list(csv.DictReader(io.StringIO(out)))
    expected = Classifier(tiny_ngram_checkpoint).predict([row["comment"] for row in rows])
    assert [row["sentiment"] for row in rows] == [prediction.label for prediction in expected]
    assert [float(row["confidence"]) for row in rows] == pytest.approx([p.confidence for p in expected], abs=1e-4)
    assert f"Scored {len(rows)} comments" in err and rows[-1]["video"] in err


def test_text_is_scored_without_a_file(tiny_ngram_checkpoint, capsys):
    main(["predict", "--text", "semma, mass", "--model", str(tiny_ngram_checkpoint), "--no-other-language"])
    [row] = csv.DictReader(io.StringIO(capsys.readouterr().out))
    assert (row["text"], row["p_other_language"]) == ("semma, mass", "0.0")


def test_a_missing_file_is_named_without_a_traceback(tmp_path, capsys):
    assert main(["predict", str(tmp_path / "absent.csv")]) == 1
    assert capsys.readouterr().err == f"ecmag: {tmp_path / 'absent.csv'}: No such file or directory\n"


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_ends_quietly_and_leaves_nothing(tiny_ngram_checkpoint, tmp_path, monkeypatch, capsys, stop):
    monkeypatch.setattr(Classifier, "score", lambda *_: signal.raise_signal(stop))
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
    status = main(["predict", str(EXAMPLE), "--model", str(tiny_ngram_checkpoint), "-o", str(tmp_path / "out.csv")])
    signal.signal(signal.SIGINT, previous)
    assert status == 130
    assert not list(tmp_path.iterdir()) and not capsys.readouterr().err


def run_the_command(*arguments, **options):
    """Runs `ecmag predict` as a process, where real pipes and imports are the point, and lists what it imported."""
    script = (
        "import sys; from ecmag.cli import main; status = main();"
        "print(*sorted(sys.modules.keys() & {'torch', 'transformers', 'pyarrow', 'tqdm'}), end='', file=sys.stderr);"
        "exit(status)"
    )
    ascii_locale = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    command = [sys.executable, "-c", script, "predict", *map(str, arguments)]
    return subprocess.run(command, stderr=subprocess.PIPE, env=ascii_locale, **options)


def test_one_comment_is_scored_with_no_heavy_import():
    Classifier()  # a model that comes without its graphs has them traced on first use
    result = run_the_command("--text", "Padam semma mass", stdout=subprocess.PIPE)
    assert (result.returncode, result.stderr) == (0, b"")
    assert b"\nPadam semma mass,positive," in result.stdout


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_standard_output_is_named_once():
    with Path("/dev/full").open("wb") as full:
        result = run_the_command(EXAMPLE, stdout=full)
    assert (result.returncode, result.stderr) == (1, b"ecmag: standard output: No space left on device\n")


def test_a_closed_pipe_ends_quietly():
    reader, writer = os.pipe()
    os.close(reader)
    result = run_the_command(EXAMPLE, stdout=writer)
    os.close(writer)
    assert (result.returncode, result.stderr) == (0, b"")


def test_redirected_output_opens_in_excel_and_piped_output_has_no_mark(tmp_path):
    with (tmp_path / "out.csv").open("wb") as file:
        run_the_command(EXAMPLE, stdout=file, check=True)
    piped = run_the_command(EXAMPLE, stdout=subprocess.PIPE, check=True).stdout.decode()
    assert piped.startswith("id,") and not piped.isascii()
    assert (tmp_path / "out.csv").read_text(encoding="utf-8") == "\ufeff" + piped
