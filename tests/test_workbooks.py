import io
import re
from datetime import datetime
from zipfile import ZipFile

import openpyxl
import pytest
from openpyxl.worksheet.formula import ArrayFormula

from ecmag.errors import ECMAGError
from ecmag.tables import list_sheets

from .files import comments, read, said, workbook


def saved(book, tmp_path):
    book.save(tmp_path / "a.xlsx")
    return tmp_path / "a.xlsx"


def test_a_sheet_is_chosen_by_name(save):
    path = save(workbook(May=[["text"], ["a"]], June=[["text"], ["b"]]), "a.xlsx")
    assert comments(path, text_column="June!text") == comments(path, sheet="june") == ["b"]
    assert comments(path, sheet="3") == comments(path, text_column="June!") == ["b"]


def test_a_sheet_keeps_its_values_as_shown(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["id", "when", "text"])
    book.active.append([7, datetime(2025, 3, 1, 9, 30), "=) semma"])
    book.active["A2"].number_format = "000"
    book.save(tmp_path / "a.xlsx")
    assert read(tmp_path / "a.xlsx")[1] == ["007", datetime(2025, 3, 1, 9, 30), "=) semma"]


def test_a_formula_gives_its_saved_result(save):
    content = workbook(a=[["text"], ["=TRIM(B2)"], ["=TRIM(B3)"], ["=semma"]])
    results = {"TRIM(B2)": ("str", "mass"), "TRIM(B3)": ("str", ""), "semma": ("e", "#NAME?")}
    with ZipFile(io.BytesIO(content)) as old, ZipFile(path := save(b"", "a.xlsx"), "w") as new:
        for name in old.namelist():
            xml = old.read(name).decode()
            for formula, (kind, result) in results.items():
                xml = re.sub(
                    rf"><f>{re.escape(formula)}</f>.*?</c>", f' t="{kind}"><f>{formula}</f><v>{result}</v></c>', xml
                )
            new.writestr(name, xml)
    assert comments(path) == ["mass", "=semma"]


def test_a_hidden_sheet_is_read_only_when_asked_for(tmp_path):
    book = openpyxl.load_workbook(io.BytesIO(workbook(Draft=[["text"], ["old"]], Form=[["No", "Said"], [1, "new"]])))
    book["Draft"].sheet_state = "hidden"
    path = saved(book, tmp_path)
    assert (comments(path), comments(path, sheet="Draft"), list_sheets(path)) == (["new"], ["old"], ["Sheet", "Form"])
    assert "hidden sheets were not read: 'Draft'" in said(path)


def test_a_sheet_of_counts_is_no_rival(save):
    assert comments(save(workbook(Sums=[["label", "comments"], ["good", 3]], Rows=[["review"], ["aama"]]))) == ["aama"]


def test_a_sheet_of_notes_is_no_rival(save):
    assert comments(save(workbook(Notes=[["Read me"]], Form=[["No", "Eppadi?"], [1, "aama"]]))) == ["aama"]


def test_a_stray_cell_far_down_is_kept(save):
    rows = read(save(workbook(a=[["text"], *[["aama"]] * 300, ["illa", None, "note"]])))
    assert (len(rows), rows[-1]) == (302, ["illa", None, "note"])


def test_an_array_formula_gives_its_text(tmp_path):
    book = openpyxl.load_workbook(io.BytesIO(workbook(a=[["text", "words"], ["aama"]])))
    book["a"]["B2"] = ArrayFormula("B2", "=SUM(LEN(A2:A9))")
    assert read(saved(book, tmp_path))[1] == ["aama", "=SUM(LEN(A2:A9))"]


def test_a_merged_group_goes_to_each_row_and_a_merged_comment_counts_once(tmp_path):
    rows = [["video", "text", "likes"], ["Leo", "aama", 1], [None, "illa", 2], [None, None, 3], [None, "sari", 4]]
    book = openpyxl.load_workbook(io.BytesIO(workbook(a=rows)))
    book["a"].merge_cells("A2:A4"), book["a"].merge_cells("B3:B4")
    assert read(saved(book, tmp_path))[1:] == [["Leo", "aama", 1], ["Leo", "illa", 2], ["Leo", None, 3], rows[-1]]


def test_a_sheet_too_vast_to_hold_is_refused(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD5000"] = "text", "stray"
    with pytest.raises(ECMAGError, match=r"may span 20,000,000 cells.*column 16,384"):
        read(saved(book, tmp_path))


def test_a_vast_cell_is_refused_before_it_is_loaded(save):
    with ZipFile(io.BytesIO(workbook(a=[["text"], ["VAST"]]))) as old, ZipFile(path := save(b""), "w") as new:
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b"VAST", b"a" * 5_000_000))
    with pytest.raises(ECMAGError, match="csv: a cell may hold 100,000"):
        read(path)
