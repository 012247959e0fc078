"""How the tests make workbooks, and look inside them."""

import datetime as dt
import json
import zipfile
from pathlib import Path

import openpyxl
import textcleanse as tc
import xlsxwriter

CARD = "4111-2222-0042"
MASK = {"fields": ["card"], "operations": [{"kind": "keep_end", "count": 4}]}
TRIM = {"fields": ["name"], "operations": ["trim"]}
REMOVE_PIN = TRIM | {"on_success": [{"remove": {"field": "pin"}}]}
SHEET = "xl/worksheets/sheet1.xml"


def json_lines(name):
    return list(map(json.loads, Path(name).read_bytes().splitlines()))


def records(path, **options):
    tc.cleanse_file(path, "out.jsonl", [], **options)
    return json_lines("out.jsonl")


def save(*rows, then=None, name="in.xlsx"):
    """As Excel saves: with shared strings. A pair is a formula and its result."""
    with xlsxwriter.Workbook(name) as book:
        sheet = book.add_worksheet("Data")
        for row, cells in enumerate(rows):
            for column, cell in enumerate(cells):
                if isinstance(cell, tuple):
                    sheet.write_formula(row, column, cell[0], None, cell[1])
                else:
                    sheet.write(row, column, cell)
        if then:
            then(book, sheet)


def parts(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def save_parts(contents, path="in.xlsx"):
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in contents.items():
            archive.writestr(name, data)


def edit(part, old, new):
    contents = parts("in.xlsx")
    assert old in contents[part]
    save_parts(contents | {part: contents[part].replace(old, new)})


def cleanse(recipe, **options):
    return tc.cleanse_file("in.xlsx", "out.xlsx", recipe, **options)


def holders(text, path="out.xlsx"):
    return [name for name, data in parts(path).items() if text.encode() in data]


def cells(sheet="Data", **options):
    return [list(row) for row in openpyxl.load_workbook("out.xlsx", **options)[sheet].values]


def workbook(*extra):
    book = openpyxl.Workbook()
    book.active.title = "Notes"
    book.active["A1"] = "read me"
    sheet = book.create_sheet("Data")
    for row in (
        ["Clients"],
        [],
        ["id", "Name", "since"],
        [7, " =1+1", dt.date(2024, 1, 2)],
        [],
        [8, 407, None],
        *extra,
    ):
        sheet.append(row)
    sheet["B4"].font = openpyxl.styles.Font(bold=True)
    book.save("in.xlsx")


def save_kinds_of_value():
    book = openpyxl.Workbook()
    book.active.append(["zip", "day", "at", "opens", "paid", "share", "code"])
    book.active.append([4217, dt.date(2024, 7, 1), dt.datetime(2024, 7, 2), dt.time(9, 30), "yes", 0.5, "#N/A"])
    book.active.append([501, dt.date(2024, 7, 2), dt.datetime(2024, 7, 2, 12), None, " no ", 3, "x"])
    for cell in book.active["A"][1:]:
        cell.number_format = "00000"
    book.save("in.xlsx")
