import csv
import gzip
import io
import json
import re
import sys
from datetime import datetime
from zipfile import ZipFile

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from ecmag.errors import ECMAGError
from ecmag.tables import open_table, read_examples
from ecmag.tables.labels import LABELS, canonical_labels, match_labels

quick = settings(derandomize=True, max_examples=60, deadline=None, suppress_health_check=list(HealthCheck))
awkward_text = st.lists(st.sampled_from([*",;|\t\"'\n\r =-\\{[", "comment", "படம்", "🔥", "007", "a"])).map("".join)

HEADER = ["id", "comment"]
ROWS = [["007", "Padam semma, mass"], ["NA", "படம் அருமை"], ["null", 'ithu "mokka"\nda']]
CLEAN = 'id,comment\n007,"Padam semma, mass"\nNA,படம் அருமை\nnull,"ithu ""mokka""\nda"\n'


def delimited(rows, separator=",", **options):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, **options).writerows(rows)
    return text.getvalue()


def workbook(**sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(data := io.BytesIO())
    return data.getvalue()


def parquet(**columns):
    pq.write_table(pa.table(columns), data := io.BytesIO())
    return data.getvalue()


@pytest.fixture
def save(tmp_path, monkeypatch):
    """Saves content under a name, or as standard input, and gives the path."""

    def save(content, name="comments.csv"):
        data = content if isinstance(content, bytes) else content.encode()
        if name == "-":
            monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
            return name
        (tmp_path / name).write_bytes(data)
        return tmp_path / name

    return save


def read(path, **options):
    with open_table(path, **options) as table:
        return [table.columns, *(list(row) for chunk in table.chunks() for row in zip(*chunk.columns, strict=True))]


def comments(path, **options):
    with open_table(path, **options) as table:
        return [text for chunk in table.chunks() for text in table.comments(chunk)]


def said(path, **options):
    with open_table(path, **options) as table:
        for chunk in table.chunks():
            table.comments(chunk)
        return "\n".join(map(str, table.notices))


RECORDS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]
SAME_TABLE = {
    "clean.csv": CLEAN,
    "semicolons.csv": delimited([HEADER, *ROWS], ";"),
    "pipes.csv": delimited([HEADER, *ROWS], "|"),
    "tabs.TSV": delimited([HEADER, *ROWS], "\t"),
    "old mac.csv": delimited([HEADER, *ROWS], lineterminator="\r", quoting=csv.QUOTE_ALL),
    "bom.csv": CLEAN.encode("utf-8-sig"),
    "excel unicode.txt": delimited([HEADER, *ROWS], "\t").encode("utf-16"),
    "title.csv": "Comments, March 2025\n\n" + delimited([HEADER, *ROWS], ";"),
    "title as wide as the table.csv": "Comments, March 2025\n\n" + CLEAN,
    "title like a name.csv": "Comments,\n,\n" + CLEAN,
    "export details.csv": "Video,Leo\nComments,3\n\n" + CLEAN,
    "separator line.csv": "sep=;\n" + delimited([HEADER, *ROWS], ";"),
    "empty rows.csv": "\n" + CLEAN.replace("\nNA", "\n\n,\n  \nNA") + ",,\n\n",
    "trailing separator.csv": delimited([[*row, ""] for row in [HEADER, *ROWS]]),
    "spaced.csv": 'id, comment\n007, "Padam semma, mass"\nNA, படம் அருமை\nnull, "ithu ""mokka""\nda"\n',
    "packed.csv.gz": gzip.compress(CLEAN.encode()),
    "array.json": json.dumps(RECORDS, indent=2),
    "lines.jsonl": "\r\n\r\n".join(map(json.dumps, RECORDS)).encode("utf-8-sig"),
    "wrapped.json": json.dumps({"comments": RECORDS}).encode("utf-16"),
    "book.xlsx": workbook(notes=[["About this file"]], data=[["March"], [], HEADER, ROWS[0], [], *ROWS[1:]]),
    "columns.parquet": parquet(id=[row[0] for row in ROWS], comment=[row[1] for row in ROWS]),
}


@pytest.mark.parametrize("name", SAME_TABLE)
def test_a_table_reads_the_same_however_it_is_saved(save, name):
    assert read(save(SAME_TABLE[name], name)) == [HEADER, *ROWS]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("pandas.csv", "comment,id\nfirst,1\nsemma\rpadam,2\n"),
        ("pandas.tsv", "id\tcomment\r\n1\tfirst\r\n2\tsemma\rpadam\r\n"),
        ("one column.csv", "comment\nfirst\nsemma\rpadam\n"),
        ("lines.txt", "first\nsemma\rpadam\n"),
    ],
)
def test_a_bare_carriage_return_stays_in_its_comment(save, name, content):
    assert comments(save(content, name)) == ["first", "semma\rpadam"]


@pytest.mark.parametrize("name", SAME_TABLE)
def test_a_table_reads_the_same_from_standard_input(save, name):
    assert read(save(SAME_TABLE[name], "-")) == [HEADER, *ROWS]


@quick
@given(st.lists(awkward_text), st.sampled_from(",;\t|"), st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]))
def test_any_cells_survive_any_separator_and_encoding(save, texts, separator, encoding):
    rows = [["id", "comment", "likes"], *([str(number), text, "0"] for number, text in enumerate(texts))]
    content = delimited(rows, separator)
    assert read(save(content.encode(encoding))) == rows


@quick
@given(st.lists(awkward_text.filter(str.strip)))
def test_any_comments_survive_in_one_column(save, texts):
    assert comments(save(delimited([["comment"], *zip(texts)]))) == texts


@quick
@given(st.one_of(st.binary(), awkward_text), st.sampled_from(["a.csv", "a.txt", "a.json", "a.xlsx", "a.parquet"]))
def test_anything_is_read_or_refused_by_name(save, content, name):
    try:
        assert all(isinstance(text, str) for text in comments(save(content, name)))
    except ECMAGError as error:
        assert name in str(error)


def test_rows_left_out_above_the_header_are_announced(save):
    assert "left out 1 row above the header, from 'March export'" in said(save("March export\n\n" + CLEAN))


@pytest.mark.parametrize("name", ["comments.txt", "-"])
@pytest.mark.parametrize(
    "lines",
    [
        ["semma, mass", "mokka, waste", "nalla, padam"],
        ['"Thala" mass', '"unclosed', 'he said "ok"', '"quoted"'],
        ["like, comment, share", "semma"],
        ["first", "comment", "like,comment,share", "last"],
        ["[Music] semma", "{ mass }"],
        ["semma,mass"],
    ],
)
def test_plain_text_is_one_comment_a_line(save, name, lines):
    assert comments(save("\r\n".join(lines) + "\r\n\r\n", name)) == lines


def test_one_column_keeps_unquoted_commas_and_stray_quotes(save):
    content = 'Comment\nsemma, mass\n"Thala" da, super\n"never closed, ok\n"two\nlines"\n""\n\na,b\n'
    assert comments(save(content)) == ["semma, mass", '"Thala" da, super', '"never closed, ok', "two\nlines", "", "a,b"]


def test_one_column_with_no_header_keeps_its_first_comment(save):
    assert comments(save('semma\n"mokka, waste"\ncomment\nok\n')) == ["semma", "mokka, waste", "comment", "ok"]


def test_unquoted_tsv_keeps_its_quotes(save):
    content = 'text\tlikes\n"Thala mass\t1\nok\t2\n"Vijay" anna\t3\n'
    assert comments(save(content, "a.tsv")) == ['"Thala mass', "ok", '"Vijay" anna']


def test_quoted_tsv_keeps_a_numbered_list_in_one_cell(save):
    texts = ["semma\nmass", "Reasons:\n1.\tBGM\n2.\tfights"]
    assert comments(save(delimited([HEADER, *enumerate(texts)], "\t"), "a.tsv")) == texts


@pytest.mark.parametrize(
    "content",
    [
        '"semma da;Positive;\nmass; but slow;Mixed_feelings;\n"a ""b"", c";unknown state;\nok, ok;Negative;\n',
        'Positive \t "semma da\nMixed_feelings \t mass; but slow\nunknown state \t a "b", c\nNegative \t ok, ok\n',
    ],
)
def test_the_corpus_needs_no_header(save, content):
    assert read_examples(save(content)) == (
        ['"semma da', "mass; but slow", 'a "b", c', "ok, ok"],
        ["Positive", "Mixed_feelings", "unknown state", "Negative"],
    )


def test_the_corpus_reads_as_published(data_dir):
    files = list((data_dir / "as-published").iterdir())
    assert files
    for file in files:
        texts, labels = read_examples(file)
        assert len(texts) == 400
        assert set(canonical_labels(labels)) == set(LABELS)


def test_a_file_with_no_header_is_read_by_column_number(save):
    path = save("2,semma,good\n1,comment,bad\n")
    assert read_examples(path, text_column="2", label_column="3") == (["semma", "comment"], ["good", "bad"])


@pytest.mark.parametrize("name", ["TEXT", " Comment Text ", "snippet.textOriginal", "கருத்து"])
def test_usual_names_are_found_in_any_spelling(save, name):
    assert read_examples(save(f"Label,{name}\ngood,semma\n")) == (["semma"], ["good"])


def test_a_column_is_found_by_its_own_name_under_a_title(save):
    assert comments(save("March\n\nid;Said, in full\n1;semma\n"), text_column="said, in full") == ["semma"]


def test_cells_stay_with_repeated_and_empty_names(save):
    assert read(save(",text,x,x\n0,semma,1,2\n")) == [["", "text", "x", "x"], ["0", "semma", "1", "2"]]


LONG = "a" * 100_001
REFUSALS = {
    "two names.csv": ("text,comment\na,b\n", r"more than one.*--text-column.*1 'text', 2 'comment'"),
    "long row.csv": (CLEAN + "4,semma, mass\n", "line 6: expected 2 cells, got 3"),
    "short row.csv": (CLEAN + "4\n", "line 6: expected 2 cells, got 1"),
    "windows.csv": (("text\n" + "ok\n" * 5000 + "café\n").encode("cp1252"), "line 5002: expected UTF-8.*CSV UTF-8"),
    "cut short.csv": ("text\nபடம்".encode()[:-1], "line 2: expected UTF-8"),
    "cut short.csv.gz": (gzip.compress(CLEAN.encode())[:-9], "damaged gzip"),
    "empty.csv": ("", "is empty"),
    "long cell.csv": (f"id,text\n1,ok\n{LONG},ok\n", "line 3: a cell may hold 100,000"),
    "longer cell.csv": (f'id,text\n1,ok\n2,"{LONG * 30}"\n', "line 3: a cell may hold 100,000"),
    "long cell.txt": (f"ok\n{LONG}\n", "line 2: a cell may hold 100,000"),
    "long cell.json": (json.dumps(["ok", LONG]), "record 2: a cell may hold 100,000"),
    "long cell.parquet": (parquet(text=["ok", LONG]), "row 2: a cell may hold 100,000"),
    "broken.jsonl": ('{"text": "a"}\n{"text": "b"\n{"text": "c"}\n', "line 2: this is not valid JSON"),
    "cut short.json": ('[{"text": "a"},\n{"text": "b"}', "line 2: this is not valid JSON"),
    "no records.jsonl": ('{"text": "a"}\n7\n', "record 2: expected a record"),
    "video.info.json": ('{"id": "v", "extractor": "youtube", "webpage_url": ""}', "--write-comments"),
    "two sheets.xlsx": (workbook(May=[["text"], ["a"]], June=[["text"], ["b"]]), "'May', 'June'.*--text-column"),
    "cut short.xlsx": (SAME_TABLE["book.xlsx"][:-30], "cannot be read as an Excel workbook"),
    "old.xls": (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "Save it as plain .xlsx"),
    "cut short.parquet": (parquet(text=["a"])[:-9], "cannot be read as Parquet"),
}


@pytest.mark.parametrize("name", REFUSALS)
def test_a_refusal_names_the_file_and_the_cause(save, name):
    content, message = REFUSALS[name]
    with pytest.raises(ECMAGError, match=f"{name}.*{message}"):
        comments(save(content, name))


def test_the_longest_cell_is_read(save):
    assert comments(save(f"id,text\n1,{LONG[1:]}\n")) == [LONG[1:]]


def test_chunks_are_bounded_in_characters(save):
    with open_table(save(("a" * 10_000 + "\n") * 1000, "long.txt")) as table:
        sizes = [len(chunk.numbers) for chunk in table.chunks(size=1000)]
    assert sum(sizes) == 1000 and max(sizes) < 600


def test_rows_with_no_label_are_left_out_and_counted(save):
    examples = read_examples(save("text,category\na,good\nb, \nc,bad\nd,\n"))
    assert examples == (["a", "c"], ["good", "bad"])
    assert "left out 2 rows with no label" in examples.notices[-1].message


def test_json_keys_may_vary_and_values_keep_their_types(save):
    content = '{"text": "a", "id": 12345678901234567890123}\n{"tags": [1, {"x": null}], "text": 7}\n{}\n'
    assert read(save(content, "a.jsonl")) == [
        ["text", "id", "tags"],
        ["a", 12345678901234567890123, None],
        [7, None, [1, {"x": None}]],
        [None, None, None],
    ]
    assert comments(save(content, "a.jsonl")) == ["a", "7", ""]


@pytest.mark.parametrize("indent", [None, 1])
def test_a_long_json_array_is_read_in_pieces(save, indent):
    records = [{"text": "🔥" * (number % 40), "likes": -1.5e-7, "heart": False} for number in range(4000)]
    assert read(save(json.dumps(records, indent=indent), "a.json"))[1:] == [list(row.values()) for row in records]


def api_comment(id, text, **fields):
    snippet = {"textDisplay": text.replace("&", "&amp;"), "textOriginal": text, "authorChannelId": {"value": "UC1"}}
    return {"kind": "youtube#comment", "id": id, "snippet": snippet | fields}


def test_api_pages_give_each_comment_and_reply_as_written(save):
    thread = {
        "id": "a",
        "snippet": {"videoId": "v", "totalReplyCount": 1, "topLevelComment": api_comment("a", "BGM & songs")},
        "replies": {"comments": [api_comment("a.b", "aama", parentId="a")]},
    }
    page = json.dumps({"kind": "youtube#commentThreadListResponse", "nextPageToken": "x", "items": [thread]}, indent=2)
    path = save(page + "\n" + page, "pages.json")
    assert comments(path) == ["BGM & songs", "aama"] * 2
    assert read(path)[:3] == [
        ["id", "textDisplay", "textOriginal", "authorChannelId", "videoId", "totalReplyCount", "parentId"],
        ["a", "BGM &amp; songs", "BGM & songs", "UC1", "v", 1, None],
        ["a.b", "aama", "aama", "UC1", "v", None, "a"],
    ]


def test_yt_dlp_gives_comments_with_their_video(save):
    info = {"id": "v", "title": "Leo", "extractor": "youtube", "webpage_url": "", "formats": [{}]}
    info["comments"] = [{"id": "a", "text": "semma", "parent": "root"}]
    assert read(save(json.dumps(info), "Leo.info.json")) == [
        ["id", "text", "parent", "video_id", "video_title"],
        ["a", "semma", "root", "v", "Leo"],
    ]


def test_comment_downloader_lines_may_be_named_json(save):
    lines = [{"cid": "a", "text": "semma", "votes": "1.2K", "replies": ""}, {"cid": "b", "text": "ok", "paid": "₹40"}]
    assert comments(save("\n".join(map(json.dumps, lines)), "video.json")) == ["semma", "ok"]


def test_a_wrapper_s_fields_go_with_its_comments(save):
    content = json.dumps([{"id": "v", "comments": [{"id": "a", "text": "semma"}]}])
    assert read(save(content, "a.json")) == [["id", "text", "outer_id"], ["a", "semma", "v"]]


def test_a_sheet_is_chosen_by_name(save):
    path = save(REFUSALS["two sheets.xlsx"][0], "a.xlsx")
    assert comments(path, text_column="June!text") == ["b"]


def test_a_sheet_keeps_its_values_as_shown(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["id", "when", "text"])
    book.active.append([7, datetime(2025, 3, 1, 9, 30), "=) semma"])
    book.active["A2"].number_format = "000"
    book.save(tmp_path / "a.xlsx")
    assert read(tmp_path / "a.xlsx")[1] == ["007", datetime(2025, 3, 1, 9, 30), "=) semma"]


def test_a_formula_gives_its_saved_result(save):
    content = workbook(a=[["text"], ["=TRIM(B2)"], ["=TRIM(B3)"], ["=semma"]])
    saved = {"TRIM(B2)": ("str", "mass"), "TRIM(B3)": ("str", ""), "semma": ("e", "#NAME?")}
    with ZipFile(io.BytesIO(content)) as old, ZipFile(path := save(b"", "a.xlsx"), "w") as new:
        for name in old.namelist():
            xml = old.read(name).decode()
            for formula, (kind, result) in saved.items():
                xml = re.sub(
                    rf"><f>{re.escape(formula)}</f>.*?</c>", f' t="{kind}"><f>{formula}</f><v>{result}</v></c>', xml
                )
            new.writestr(name, xml)
    assert comments(path) == ["mass", "=semma"]


def test_the_corpus_s_spellings_become_the_five_labels():
    names = ["Positive", "Negative ", "Mixed_feelings", "unknown state", "not-malayalam"]
    assert canonical_labels(names) == list(LABELS)


def test_a_user_s_own_labels_stay_as_they_are():
    assert canonical_labels(["Positive", "Spam"]) == ["Positive", "Spam"]


def test_labels_match_a_model_s_by_any_spelling():
    assert match_labels(["spam", "Mixed feelings", "Spam"], ["mixed", "Spam"]) == [1, 0, 1]


def test_a_label_that_the_model_lacks_is_named():
    with pytest.raises(ECMAGError, match="good, bad, but the file also has 'ugly'"):
        match_labels(["good", "ugly"], ["good", "bad"])
