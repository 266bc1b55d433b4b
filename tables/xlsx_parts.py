"""What calamine cannot tell of a workbook: whether it is safe to load, formulas' text, and ids padded with zeros."""

import html
import re
from collections import defaultdict
from collections.abc import Iterator
from xml.etree.ElementTree import fromstring
from zipfile import ZipFile

from ecmag.errors import ECMAGError
from ecmag.tables.cells import TOO_LONG

# A sheet is held in memory. These allow a million rows of twenty short cells.
MAX_UNPACKED_BYTES = 900_000_000
MAX_CELLS = 20_000_000
_BLOCK = 1 << 21  # more than the longest cell takes, even as character references
_PLACE = rb' r="([A-Z]+)(\d+)"'
_FILLED = re.compile(_PLACE + rb"[^>/]*>")
# A formula; or a cell of nothing but spaces, which openpyxl does not mark as one to keep.
_TYPED = re.compile(_PLACE + rb"[^>/]*>(?:<f\b[^>/]*>([^<]+)|<is><t>(\s+)</t>)")
_ANY_TYPED = re.compile(rb"<(?:f|t>\s)")


class Package:
    """A workbook's zip archive, which is refused if it is past a limit."""

    def __init__(self, archive: ZipFile, name: str) -> None:
        self.archive, self.name = archive, name
        self.parts = {part.rpartition("/")[2]: part for part in archive.namelist() if part.startswith("xl/")}
        if sum(part.file_size for part in archive.infolist() if part.filename.endswith(".xml")) > MAX_UNPACKED_BYTES:
            raise ECMAGError(f"{name}: a workbook may hold {MAX_UNPACKED_BYTES:,} bytes, unpacked. Save it as CSV.")
        for part in self.parts.keys() & {"sharedStrings.xml", "styles.xml", "workbook.xml"}:
            for _ in self._blocks(self.parts[part]):
                pass
        self.book = fromstring(archive.read(self.parts["workbook.xml"]))
        # A program that cannot calculate asks Excel to, and saves 0 for each formula's result.
        self.is_uncalculated = self.book.find("{*}calcPr[@fullCalcOnLoad='1']") is not None

    def scan(self, sheet: str) -> tuple[dict[int, dict[int, str]], dict[int, dict[int, int]]]:
        """By row number and then column index: what was typed in formulas, and the digits of padded numbers."""
        typed: dict[int, dict[int, str]] = defaultdict(dict)
        digits: dict[int, dict[int, int]] = defaultdict(dict)
        padded, width = self._padded_styles(), 0
        for block in self._blocks(self._part_of(sheet)):
            if places := _FILLED.findall(block):
                width = max(width, *(1 + _index(letters) for letters in dict(places)))
                if width * int(places[-1][1]) > MAX_CELLS:
                    raise ECMAGError(
                        f"{self.name}: a sheet may span {MAX_CELLS:,} cells, and {sheet!r} reaches column {width:,} "
                        f"and row {int(places[-1][1]):,}. Delete any stray cell far from the table, or save it as CSV."
                    )
            for letters, number, formula, spaces in _TYPED.findall(block) if _ANY_TYPED.search(block) else ():
                typed[int(number)][_index(letters)] = spaces.decode() or "=" + html.unescape(formula.decode())
            for style, count in padded.items():
                for letters, number in re.findall(_PLACE + b' s="%d"' % style, block):
                    digits[int(number)][_index(letters)] = count
        return typed, digits

    def _blocks(self, part: str) -> Iterator[bytes]:
        """A part's XML, cut between rows."""
        rest = b""
        with self.archive.open(part) as file:
            while block := file.read(_BLOCK):
                if len(block) == _BLOCK and b"<" not in block:
                    raise ECMAGError(f"{self.name}: {TOO_LONG}")
                rows, _, rest = (rest + block).rpartition(b"</row>")
                yield rows or rest
                rest = rest if rows else b""
        yield rest

    def _part_of(self, sheet: str) -> str:
        entry = next(entry for entry in self.book.iterfind("{*}sheets/*") if entry.get("name") == sheet)
        link = next(value for key, value in entry.items() if key.endswith("}id"))
        links = fromstring(self.archive.read(self.parts["workbook.xml.rels"]))
        target = next(entry.attrib["Target"] for entry in links if entry.get("Id") == link)
        return target[1:] if target.startswith("/") else f"xl/{target}"

    def _padded_styles(self) -> dict[int, int]:
        """The styles that show 7 as 007."""
        styles = fromstring(self.archive.read(self.parts["styles.xml"]) if "styles.xml" in self.parts else "<none/>")
        codes = {entry.get("numFmtId"): entry.get("formatCode", "") for entry in styles.iterfind("{*}numFmts/*")}
        used = (codes.get(entry.get("numFmtId"), "") for entry in styles.iterfind("{*}cellXfs/*"))
        return {style: len(code) for style, code in enumerate(used) if re.fullmatch("00+", code)}


def _index(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**power for power, letter in enumerate(reversed(letters))) - 1
