"""Splitting a text table into cells."""

import csv
import re
from pathlib import Path

import numpy as np

from .._checks import within
from .._errors import InputError

Lines = dict[int, list[str]]  # the cells of each line, by its number
WORD = re.compile(r'"[^"]*"|\S+')
TABLE_ROWS = 3_000  # rows of a matrix in a file
PAIR_LIMIT = 2_000_000  # lines in a list of pairs: as many entries as diagnose takes
TOO_LARGE = "Load it yourself, and give diagnose a scipy.sparse matrix."
WRITE_NA = "Write NA in each empty cell, or use commas between the cells."


def read_cells(file: Path, encoding: str, sep: str | None, skip_rows: int) -> Lines:
    """Leave out blank lines, and the comments above the table."""
    try:
        text = file.read_text(encoding)
    except UnicodeError:
        raise InputError(
            f"It is not {encoding} text. Save it as UTF-8, or pass its encoding, such as "
            "encoding='cp1252' or encoding='utf-16'."
        ) from None
    numbered = list(enumerate(text.split("\n"), start=1))[skip_rows:]
    lines = {number: line for number, line in numbered if line}
    comment = None
    for number, line in numbered:
        if re.match("#(?!N/A)", line, re.IGNORECASE):
            comment = number, lines.pop(number)
        elif line.strip(" "):
            break
    unquoted = [re.sub(r'"[^"]*"', '"', line) for line in lines.values() if line.strip(" ")]
    if not unquoted:
        return {}
    sep = sep or _separator(unquoted)
    check_extent(len(lines), max(len(line.split(None if sep == " " else sep)) for line in unquoted))
    cells = _split(lines, sep)
    if comment and _is_header(_split(dict([comment]), sep)[comment[0]], cells, sep):
        cells = _split(dict([comment]) | lines, sep)
    widths = [len(line) for line in cells.values()]
    below_header = widths[1:] if len(widths) > 2 else widths
    if set(np.diff(below_header)) == {-1}:
        raise InputError(
            "Each line is one cell shorter than the last, so the columns are unclear. "
            "For an upper triangle, start the lines with NA in each empty cell."
        )
    return cells


def check_extent(lines: int, columns: int) -> None:
    within(TABLE_ROWS + 1, columns, "columns in a table", TOO_LARGE)
    within(PAIR_LIMIT if columns <= 4 else 2 * TABLE_ROWS + 2, lines, "lines in a table", TOO_LARGE)


def _separator(lines: list[str]) -> str:
    """Return the first of the usual separators that half of the lines hold."""
    for sep in "\t;,|":
        if sum(sep in line for line in lines) >= len(lines) / 2:
            return sep
    return " "


def _is_header(comment: list[str], cells: Lines, sep: str) -> bool:
    """Whether a comment is a corner, such as #ID, and then a label for each line."""
    side = [line[0] for line in cells.values() if any(line)]
    is_square = all(len(line) == len(side) for line in cells.values())
    if len(comment) != len(side) + 1 or (comment[0] == "#" and is_square):
        return False
    starts_as_prose = sep == " " or " " in comment[0]
    return sep == "\t" or not starts_as_prose or set(comment[1:]) == set(side)


def _split(lines: dict[int, str], sep: str) -> Lines:
    if sep == " ":
        return _single_spaced(lines) or _split_at_spaces(lines)
    lines = {number: line for number, line in lines.items() if line.strip(" ")}
    numbers, cells = list(lines), {}
    whole_lines = (f"{line}\n" for line in lines.values())
    reader = csv.reader(whole_lines, delimiter=sep, skipinitialspace=True)
    for line in reader:  # a quoted cell may span lines
        cells[numbers[reader.line_num - 1]] = [cell.strip() for cell in line]
    return cells


def _single_spaced(lines: dict[int, str]) -> Lines | None:
    """Return the cells if one space parts each from the next, empty or not, as pandas writes."""
    grid = list(csv.reader(lines.values(), delimiter=" "))
    if len(grid) != len(lines) or len({len(row) for row in grid}) > 1:
        return None
    has_labels = all(row[0] for row in grid)
    if len(grid[0]) > len(grid) + has_labels:
        return None
    columns = list(zip(*grid, strict=True))
    has_empty_row, has_empty_column = not all(map(any, grid)), not all(map(any, columns[:-1]))
    if has_empty_column and not has_empty_row:
        return None  # that column is padding
    return dict(zip(lines, grid, strict=True))


def _split_at_spaces(lines: dict[int, str]) -> Lines:
    """Split at runs of spaces. A gap is an empty cell if the columns line up."""
    if " " * max(map(len, lines.values())) in lines.values():
        raise InputError(f"A line of spaces could be a row. If it is not, delete it. {WRITE_NA}")
    numbers = [number for number, line in lines.items() if line.strip(" ")]
    texts = [lines[number] for number in numbers]
    table = [[word.strip('"') for word in WORD.findall(text)] for text in texts]
    widths = [len(row) for row in table]
    most = max(len(table), *widths)
    is_regular = set(np.diff(widths[1:])) in (set(), {0}, {1}, {-1})
    if min(widths) < most and (aligned := _aligned(texts, most)):
        table = aligned
    elif not is_regular and any("  " in f" {text.rstrip()}" for text in texts[1:]):
        raise InputError(f"The lines differ in length, and do not line up. {WRITE_NA}")
    # A blank row or column leaves no trace here, and labels on one side can take its place.
    count, top, side = list(map(str, range(len(table)))), table[0], [row[0] for row in table]
    if max(map(len, table)) == len(table) and (top == count) != (side == count):
        raise InputError(f"If 0, 1, … are labels, a row or a column is blank. {WRITE_NA}")
    return dict(zip(numbers, table, strict=True))


def _aligned(lines: list[str], most: int) -> list[list[str]] | None:
    """Cut where all lines are blank, if that parts all words into at most `most` columns."""
    inked = np.zeros(max(map(len, lines)), dtype=int)
    for line in lines:
        for word in WORD.finditer(line):
            inked[word.start() : word.end()] = 1
    column_at = np.cumsum(np.diff(inked, prepend=0) == 1) - 1
    table = []
    for line in lines:
        cells: list[str] = []
        for word in WORD.finditer(line):
            column = column_at[word.start()]
            if not len(cells) <= column < most:
                return None
            cells += [""] * (column - len(cells)) + [word[0].strip('"')]
        table.append(cells)
    return table
