"""Any table that the csv module, pandas or openpyxl writes comes back with every row and cell."""

import csv
from datetime import datetime

import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from .files import delimited, quick, read, workbook

PIECES = [*",;|\t\"'\n\r =-@\\{[<&#?", "comment", "like", "super", "NA", "007", "1.5", "படம்", "🔥", "a"]
NAMES = ["id", "Name", "likes", "When was it?", "x,y", "a;b", "", "ஊர்", "2024"]
texts = st.lists(st.sampled_from(PIECES), max_size=6).map("".join)


@st.composite
def tables(draw, cells=texts):
    """A header with `comment` somewhere in it, and rows that each hold something else."""
    names = draw(st.permutations(["comment", *draw(st.lists(st.sampled_from(NAMES), max_size=3, unique=True))]))
    names = names if names[-1] else names[::-1]
    row = st.lists(cells, min_size=len(names), max_size=len(names))
    is_row = lambda row: row != names and any(str(cell).strip() for cell in row)  # noqa: E731
    return [names, *draw(st.lists(row.filter(is_row), min_size=1, max_size=8))]


@quick
@given(tables(), st.sampled_from(",;\t|"), st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]), st.booleans())
def test_the_csv_module(save, rows, delimiter, quoting, is_named):
    path = save(delimited(rows, delimiter, quoting=quoting))
    assert read(path, text_column="comment" if is_named else None) == rows


@quick
@given(tables(texts.filter(lambda text: not text.endswith("\r"))), st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]))
def test_pandas_csv(save, rows, encoding):  # there, a last cell that ends in \r is the same bytes as a Windows line end
    assert read(save(pd.DataFrame(rows[1:], columns=rows[0]).to_csv(index=False).encode(encoding))) == rows


@quick
@given(tables(), st.sampled_from(["records", "lines", "columns", "split", "parquet"]))
def test_pandas_json_and_parquet(save, rows, form):
    frame = pd.DataFrame(rows[1:], columns=rows[0])
    if form == "parquet":
        content = frame.to_parquet()
    else:
        content = frame.to_json(orient="records", lines=True) if form == "lines" else frame.to_json(orient=form)
    assert read(save(content, "a.parquet" if form == "parquet" else "a.json")) == rows


# XML has no carriage return, and openpyxl does not escape one.
sheet_cells = st.one_of(
    texts.filter(lambda text: "\r" not in text),
    st.integers(-(10**14), 10**14),
    st.just(datetime(2025, 3, 1)),
    st.just(0.25),
)


@quick
@given(tables(sheet_cells).filter(lambda rows: rows[0][0]))  # an empty column on the left is only a margin
def test_openpyxl(save, rows):
    back = read(save(workbook(a=rows), "a.xlsx"))
    assert [["" if cell is None else cell for cell in row] for row in back] == rows
