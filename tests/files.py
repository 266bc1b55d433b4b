"""Making users' files, and reading them back."""

import csv
import io

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
from hypothesis import HealthCheck, settings

from ecmag.tables import open_table

quick = settings(derandomize=True, max_examples=60, deadline=None, suppress_health_check=list(HealthCheck))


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
