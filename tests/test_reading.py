import csv
import gzip
import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ecmag.errors import ECMAGError
from ecmag.tables import UnclearError, open_table, read_examples
from ecmag.tables.labels import LABELS, canonical_labels, match_labels

from .files import comments, delimited, parquet, quick, read, said, workbook

awkward_text = st.lists(st.sampled_from([*",;|\t\"'\n\r =-\\{[", "comment", "படம்", "🔥", "007", "a"])).map("".join)

HEADER = ["id", "comment"]
ROWS = [["007", "Padam semma, mass"], ["NA", "படம் அருமை"], ["null", 'ithu "mokka"\nda']]
CLEAN = 'id,comment\n007,"Padam semma, mass"\nNA,படம் அருமை\nnull,"ithu ""mokka""\nda"\n'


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
    "export details with no gap.csv": "Video,Leo\nTotal,3\n" + CLEAN,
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
    "shifted cell.csv": ("id,text,reply\n1,ok,\n2,BGM nice, story dull,\n", "line 3: expected 3 cells, got 4"),
    "shifted cells.csv": ("id,text,a,b\n1,BGM, story,,\n2,nice, dull,,\n", "line 2: expected 4 cells, got 5"),
    "picture.csv": (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "not a file of comments. Expected CSV"),
    "clip.mp4": (b"\0\0\0 ftypisom" + b"\x91\xf3\x88\xa2" * 40, "not a file of comments"),
    "paper.pdf": ("%PDF-1.7\n1 0 obj\n", "not a file of comments"),
    "drawing.svg": ("<!-- made by hand -->\n<svg></svg>", "not a file of comments"),
    "long line.csv.gz": (gzip.compress(b"id,text\n" + b"," * 3_000_000), "line 2: .*a row 2,000,000"),
    "endless row.csv": ("id,text\n" + '"a\n",' * 500_000, "line 2: .*a row 2,000,000"),
    "long line.jsonl.gz": (gzip.compress(b'{"text": "' + b"a" * 9_000_000), "line 1: a cell may hold 100,000"),
    "long message.txt": ("1/2/24, 10:00 - Mala: hi\n" + "more\n" * 30_000, "line 1: a cell may hold 100,000"),
    "refused.json": ('{"error": {"code": 403, "message": "Over quota"}}', "only a server's answer.*Over quota"),
    "empty.csv": ("", "is empty"),
    "long cell.csv": (f"id,text\n1,ok\n{LONG},ok\n", "line 3: a cell may hold 100,000"),
    "longer cell.csv": (f'id,text\n1,ok\n2,"{LONG * 30}"\n', "line 3: a cell may hold 100,000"),
    "tall cell.csv": ('id,text\n1,"' + "a\n" * 80_000 + '"\n', "line 2: a cell may hold 100,000"),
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


def test_a_line_may_be_longer_than_a_cell(save):
    assert comments(save(f"text,a,b\n{LONG[1:]},{LONG[1:]},{LONG[1:]}\n")) == [LONG[1:]]


def test_chunks_are_bounded_in_characters(save):
    with open_table(save(("a" * 10_000 + "\n") * 1000, "long.txt")) as table:
        sizes = [len(chunk.numbers) for chunk in table.chunks(size=1000)]
    assert sum(sizes) == 1000 and max(sizes) < 600


def test_rows_with_no_label_are_left_out_and_counted(save):
    examples = read_examples(save("text,category\na,good\nb, \nc,bad\nd,\n"))
    assert examples == (["a", "c"], ["good", "bad"])
    assert "left out 2 rows with no label" in examples.notices[-1].message


@pytest.mark.parametrize(
    ("content", "texts", "notice"),
    [
        ('id,text\n1,ok\n2,"semma\n3,mass\n', ["ok", '"semma', "mass"], "line 3: a quote that encloses no cell"),
        ('id,text\n1,"BGM\n2,dull, slow\n3,end"\n', ["BGM\n2,dull, slow\n3,end"], "line 2: a quote opens here"),
        ('text\n"a\nb\nc\nd"\n', ["a\nb\nc\nd"], "line 2: a quote opens here"),
        ("id,text\n1,aama\nid,text\n2,illa\n", ["aama", "illa"], "line 3: left out, as it repeats the header"),
        ("id,text\n1,aama\nTotal,\n", ["aama", ""], "line 3: no label, as there is no text"),
        ("id,text\n1,aama\n,\n", ["aama"], "line 3: left out, as there is nothing but delimiters"),
        ("id,text\n1,???\n2,??? ?????\n3,yen???\n4,???????\n", ["???", "", "yen???", ""], 'lines 3, 5: .*"CSV UTF-8"'),
        ("When,Saapadu eppadi?,Feedback\n1,uppu jaasthi,nandri\n", ["nandri"], "also be in 'Saapadu eppadi"),
    ],
)
def test_what_was_done_to_a_file_is_a_notice(save, content, texts, notice):
    assert comments(save(content)) == texts
    assert re.search(notice, said(save(content)))


@pytest.mark.parametrize("content", ['id,text\n1,"BGM\nsongs,story"\n', 'text,likes\n"BGM\nsongs",2\n'])
def test_a_comment_of_several_lines_is_not_suspected(save, content):
    assert "quote" not in said(save(content))


def test_a_clean_file_gets_one_line_however_often_it_is_read(save):
    with open_table(save(CLEAN + '4,"BGM,\nstory, and songs"\n'), name="March") as table:
        assert [len(chunk.numbers) for _ in range(2) for chunk in table.chunks()] == [4, 4]
        assert list(map(str, table.notices)) == ["Read March: CSV, column 'comment', 4 rows."]


@pytest.mark.parametrize(
    ("content", "column"),
    [
        ("post_id,body_clean\n7,nalla kadai\n", "body_clean"),
        ("author,comments,said\nRavi Kumar,12,nalla kadai\n", "said"),
        ("text,comments\nnalla kadai,12\n", "text"),
        ("Your opinion\nnalla kadai\n", "Your opinion"),
    ],
)
def test_the_only_column_of_free_text_is_read_and_named(save, content, column):
    assert comments(save(content)) == ["nalla kadai"]
    assert f"column {column!r}" in said(save(content))


def test_a_remark_that_is_the_same_on_each_row_is_not_the_comments(save):
    assert comments(save("id,Eppadi?,remarks\n1,uppu jaasthi,seen\n2,sari illa,seen\n")) == [
        "uppu jaasthi",
        "sari illa",
    ]


@pytest.mark.parametrize("first", ["Name,Verdict", "sl,enna sonnanga", "0,1"])
def test_a_column_s_number_leaves_the_header_a_header(save, first):
    assert read(save(f"{first}\n5,kadai paathen\n"), text_column="2") == [first.split(","), ["5", "kadai paathen"]]


@pytest.mark.parametrize(
    "rows", ["7,kadai\n8,vilai", "u1,kadai\nu2,vilai", "Mala,kadai super\nRavi,vilai", "sari,kadai\nsari,vilai"]
)
def test_a_first_row_that_is_like_the_others_is_a_comment(save, rows):
    assert len(comments(save(rows), text_column="2")) == 2


@pytest.mark.parametrize("name", ["a.csv", "a.txt"])
@pytest.mark.parametrize(
    "lines",
    [
        ["Kadai super", "vilai jaasthi", "", "Review", "paravaala"],
        ["Kadai super", "vilai jaasthi", "like,comment,subscribe", "sari,sari,sari"],
        ["like,comment,subscribe", "vilai jaasthi", "paravaala"],
        ["BGM ok, kadhai illa", "10/10, paakalam", "vilai jaasthi, poga maaten"],
        ["BGM super,kadhai mokka", "songs nice,climax bore"],
    ],
)
def test_no_comment_is_dropped_or_halved_on_a_guess(save, name, lines):
    path = save("\n".join(lines), name)
    assert comments(path) == comments(path, text_column="1") == list(filter(None, lines))


@pytest.mark.parametrize(
    ("content", "option", "answer", "texts"),
    [
        ("Heading\n" * 40 + "id,review\n1,aama\n", "skip_rows", {"skip_rows": 40}, ["aama"]),
        ("Kadai super\nid,review\n1,aama\n", "skip_rows", {"skip_rows": 1}, ["aama"]),
        ("peru,anubavam\nMala,aama\n", "text_column", {"text_column": "anubavam"}, ["aama"]),
        ("Ravi,illa\nMala,aama\n", "text_column", {"header": False, "text_column": "2"}, ["illa", "aama"]),
        ("Ravi,illa\nMala,aama\n", "text_column", {"delimiter": "none"}, ["Ravi,illa", "Mala,aama"]),
        ("id,Food?,Service?\n1,uppu jaasthi,vegam illa\n", "text_column", {"text_column": "3"}, ["vegam illa"]),
    ],
)
def test_what_is_unclear_is_asked_and_an_option_settles_it(save, content, option, answer, texts):
    with pytest.raises(UnclearError) as question:
        comments(save(content))
    assert question.value.option == option and "--" not in question.value.message
    assert comments(save(content), **answer) == texts


def test_any_delimiter_can_be_given(save):
    assert read(save("id~text\n1~a, b\n"), delimiter="~") == [["id", "text"], ["1", "a, b"]]


def test_a_late_cell_under_no_name_is_kept(save):
    rows = read(save("id,text,\n" + "1,aama,\n" * 20_000 + "2,illa,note\n"))
    assert (rows[0], rows[-1]) == (["id", "text", ""], ["2", "illa", "note"])


def test_a_folder_is_one_table_with_a_column_for_the_file(save, tmp_path):
    first, second = save("id,comment\n1,aama\n", "a.csv"), save('{"text": "illa", "id": 2}', "b.jsonl")
    save(b"\x89PNG", "logo.png"), save("", "empty.csv"), save("text,sentiment,confidence,p_a\nx,a,1,1\n", "old.csv")
    rows = [["file", "id", "comment", "text"], [str(first), "1", "aama", None], [str(second), 2, None, "illa"]]
    assert read(tmp_path) == read([first, second, first]) == rows
    assert comments(tmp_path) == ["aama", "illa"]
    assert all(name in said(tmp_path) for name in ("2 files, 2 rows", "logo.png", "empty.csv", "old.csv"))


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
