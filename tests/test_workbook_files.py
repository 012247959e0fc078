"""Cleansed workbooks keep no removed text, and stay right around what changes."""

import csv
import datetime as dt
import re
import zipfile
from pathlib import Path

import openpyxl
import pytest
import textcleanse as tc
from workbooks import (
    CARD,
    MASK,
    REMOVE_PIN,
    SHEET,
    TRIM,
    cells,
    cleanse,
    edit,
    holders,
    json_lines,
    parts,
    save,
    save_kinds_of_value,
    workbook,
)

pytestmark = pytest.mark.usefixtures("in_a_folder")


def values(name):
    return [
        list(row) for row in openpyxl.load_workbook(name)["Data"].iter_rows(min_row=3, values_only=True) if any(row)
    ]


def test_a_workbook_keeps_all_but_the_chosen_cells():
    workbook([9, '=CONCAT("a ")', "=A4+1"])
    counts = tc.cleanse_file("in.xlsx", "out.xlsx", {"fields": "name", "operations": "trim"})
    cell = openpyxl.load_workbook("out.xlsx")["Data"]["B4"]
    assert (cell.value, cell.data_type, cell.font.bold, counts.changed) == ("=1+1", "s", True, {"Name": 1})
    assert values("out.xlsx")[2:] == [[8, 407, None], [9, '=CONCAT("a ")', "=A4+1"]]
    before, after = zipfile.ZipFile("in.xlsx"), zipfile.ZipFile("out.xlsx")
    assert {name for name in before.namelist() if before.read(name) != after.read(name)} <= {
        "xl/worksheets/sheet2.xml",
        "xl/workbook.xml",
        "xl/sharedStrings.xml",
    }


@pytest.mark.parametrize(
    ("extra", "header"),
    [([], ["id", "Name", "Name_Cleansed", "since"]), ([["=C4"]], ["id", "Name", "since", "Name_Cleansed"])],
)
def test_a_new_column_moves_no_cell_that_a_formula_might_name(extra, header):
    workbook(*extra)
    tc.cleanse_file("in.xlsx", "in.xlsx", {"fields": "name", "operations": "trim", "new_columns": True})
    assert values("in.xlsx")[0] == header
    assert dict(zip(*values("in.xlsx")[:2], strict=True)) == {
        "id": 7,
        "Name": " =1+1",
        "Name_Cleansed": "=1+1",
        "since": dt.datetime(2024, 1, 2),
    }


def test_an_unclear_sheet_is_asked_for():
    workbook()
    with pytest.raises(tc.CleanseError, match="could be 'Notes' or 'Data'; say which with --sheet"):
        tc.cleanse_file("in.xlsx", "out.csv", [])
    tc.cleanse_file("in.xlsx", "out.jsonl", [], sheet="data")
    assert json_lines("out.jsonl") == [
        {"id": 7, "Name": " =1+1", "since": "2024-01-02"},
        {"id": 8, "Name": 407, "since": None},
    ]


# Text that must be gone


def with_chart(book, sheet):
    chart = book.add_chart({"type": "bar"})
    chart.add_series({"categories": "=Data!$A$2:$A$3", "values": "=Data!$B$2:$B$3"})
    book.add_worksheet("Chart").insert_chart("A1", chart)


def with_filter(book, sheet):
    sheet.autofilter("A1:B3")
    sheet.filter_column_list("A", [CARD])


def with_name(book, sheet):
    book.define_name("first", "=Data!$A$2")
    book.add_worksheet("Other").write_formula("A1", "=first", None, CARD)


def with_table(book, sheet):
    sheet.add_table("A1:B3", {"name": "Cards", "columns": [{"header": "card"}, {"header": "paid"}]})
    book.add_worksheet("Other").write_formula("A1", "=INDEX(Cards[card],1)", None, CARD)


def with_long_chain(book, sheet):
    """Each formula reads the one below it."""
    for row in range(1, 40):
        sheet.write_formula(row, 3, f"=D{row + 2}" if row < 39 else "=A2", None, CARD)


COPIES = {
    "shared string": None,
    "formula": lambda _, sheet: sheet.write_formula("C2", '="no. "&A2', None, f"no. {CARD}"),
    "another sheet": lambda book, _: book.add_worksheet("Other").write_formula("A1", "='Data'!A2", None, CARD),
    "indirect": lambda _, sheet: sheet.write_formula("C2", '=INDIRECT("A"&2)', None, CARD),
    "array": lambda _, sheet: (sheet.write_array_formula("C1:C2", "{=A1:A2}", None, "copy"), sheet.write("C2", CARD)),
    "link": lambda _, sheet: sheet.write_url("A2", f"mailto:{CARD}", string=CARD),
    "comment": lambda _, sheet: sheet.write_comment("A2", f"checked {CARD}"),
    "text box": lambda _, sheet: sheet.insert_textbox("D2", CARD, {"textlink": "=$A$2"}),
    "defined name": with_name,
    "table": with_table,
    "chain": with_long_chain,
    "chart": with_chart,
    "filter": with_filter,
}


@pytest.mark.parametrize("then", COPIES.values(), ids=COPIES)
@pytest.mark.parametrize(
    "recipe",
    [MASK, {"clean": {"field": "paid", "on_success": [{"remove": {"field": "card"}}]}}, MASK | {"max_length": 3}],
    ids=["masked", "removed", "rejected"],
)
def test_old_text_is_nowhere_in_the_file(then, recipe):
    save(["card", "paid"], [CARD, 10], ["77", 20], then=then)
    cleanse(recipe, rejects="bad.jsonl", sheet="Data")
    assert holders(CARD, "in.xlsx") and not holders(CARD)
    assert 20 in cells()[2] or "20" in cells()[2]


def test_a_pivot_table_keeps_no_old_text_and_is_filled_again(libreoffice):
    def row(*values):
        kind = 'office:value-type="float" office:value'
        one = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
        found = (
            one.format(value) if isinstance(value, str) else f'<table:table-cell {kind}="{value}"/>' for value in values
        )
        return f"<table:table-row>{''.join(found)}</table:table-row>"

    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in ("office", "table", "text")
    )
    Path("pivot.fods").write_text(f"""<?xml version="1.0"?>
        <office:document {spaces} office:mimetype="application/vnd.oasis.opendocument.spreadsheet">
        <office:body><office:spreadsheet>
        <table:table table:name="Sums">{row("card", "sum")}{row(CARD, 10)}{row("Total", 10)}</table:table>
        <table:table table:name="Data">{row("card", "paid")}{row(CARD, 10)}</table:table>
        <table:data-pilot-tables><table:data-pilot-table table:name="P" table:target-range-address="Sums.A1:Sums.B3"
            table:show-filter-button="false">
          <table:source-cell-range table:cell-range-address="Data.A1:Data.B2"/>
          <table:data-pilot-field table:source-field-name="card" table:orientation="row"/>
          <table:data-pilot-field table:source-field-name="paid" table:orientation="data" table:function="sum"/>
        </table:data-pilot-table></table:data-pilot-tables></office:spreadsheet></office:body></office:document>""")
    libreoffice("pivot.fods", "xlsx").rename("in.xlsx")
    cleanse(MASK, sheet="Data")
    assert any("pivotCache" in name for name in holders(CARD, "in.xlsx")) and not holders(CARD)
    assert "0042,10" in libreoffice("out.xlsx", "csv").read_text()


def test_text_that_another_cell_shares_stays_there():
    save(
        ["name", "label"],
        [" lamp ", " lamp "],
        [" desk ", "x"],
        then=lambda book, _: book.add_worksheet("Other").write("A1", " desk "),
    )
    cleanse(TRIM)
    assert (cells()[1], cells("Other")) == (["lamp", " lamp "], [[" desk "]])


def test_a_link_that_spells_no_lost_text_stays():
    save(["name"], then=lambda _, sheet: sheet.write_url("A2", "mailto:help@example.org", string=" help@example.org"))
    cleanse(TRIM)
    assert openpyxl.load_workbook("out.xlsx").active["A2"].hyperlink.target == "mailto:help@example.org"


# What refers to cells


def test_only_formulas_that_depend_on_a_change_lose_their_results():
    formulas = [("=LEN(A2)", 6), ("=C2+1", 7), ("=B2*2", 4), ("=E2+1", 5), ('="A2"&A1', "A2name")]
    save(["name", "count", *"cdefg"], [" lamp ", 2, *formulas])
    edit("xl/workbook.xml", re.search(rb"<calcPr[^>]*>", parts("in.xlsx")["xl/workbook.xml"])[0], b"")
    cleanse(TRIM)
    assert cells(data_only=True)[1] == ["lamp", 2, None, None, 4, 5, "A2name"]
    assert cells()[1][2:] == [formula for formula, _ in formulas]
    assert b'</sheets><calcPr fullCalcOnLoad="1"/>' in parts("out.xlsx")["xl/workbook.xml"]


def test_a_rejected_row_leaves_its_formula_to_the_rows_that_share_it():
    save(["name", "count", "double"], ["too long", 1, ("=B2*2", 2)], ["lamp", 2, ("=B3*2", 4)])
    edit(SHEET, b"<f>B2*2</f>", b'<f t="shared" ref="C2:C3" si="0">B2*2</f>')
    edit(SHEET, b"<f>B3*2</f>", b'<f t="shared" si="0"/>')
    cleanse(TRIM | {"max_length": 5}, rejects="bad.jsonl")
    assert (cells()[1:], cells(data_only=True)[2]) == ([[None] * 3, ["lamp", 2, "=B3*2"]], ["lamp", 2, 4])
    assert json_lines("bad.jsonl")[0]["row"] == ["too long", 1, "=B2*2"]


def test_a_rejected_row_keeps_the_cells_that_only_stand_beside_the_table():
    save(["name", "count"], ["too long", 1, None, "rate", 0.2], ["lamp", 2], ["desk", 3], ["bed", 4])
    cleanse(TRIM | {"max_length": 5}, rejects="bad.jsonl")
    assert cells()[1] == [None, None, None, "rate", 0.2]


def test_the_cells_of_an_array_formula_are_left_alone():
    def add_array(_, sheet):
        sheet.write_array_formula("A2:A3", "{=B2:B3}", None, " a")
        sheet.write("A3", " b")

    save(["name", "source"], [None, " a"], [None, " b"], then=add_array)
    cleanse(TRIM)
    assert [row[0] for row in cells(data_only=True)] == ["name", " a", " b"]


def test_an_error_cell_is_left_alone():
    save_kinds_of_value()
    counts = cleanse({"fields": ["code"], "operations": ["remove_special", "upper"], "max_length": 1})
    column = openpyxl.load_workbook("out.xlsx").active["G"][1:]
    assert [(cell.value, cell.data_type) for cell in column] == [("#N/A", "e"), ("X", "s")]
    assert counts.changed == {"code": 1}


def hidden_headings():
    sheet = openpyxl.load_workbook("out.xlsx").active
    spans = [span for span in sheet.column_dimensions.values() if span.hidden]
    return [cell.value for span in spans for cell in sheet[1][span.min - 1 : span.max] if cell.value]


@pytest.mark.parametrize(
    ("recipe", "hidden"),
    [
        (TRIM | {"new_columns": True}, ["salary"]),
        (REMOVE_PIN, ["salary"]),
        ({"fields": ["salary"], "operations": ["trim"], "new_columns": True}, ["salary", "salary_Cleansed"]),
    ],
    ids=["added", "removed", "added from the hidden one"],
)
@pytest.mark.parametrize("last", ["x", ("=1", 1)], ids=["free to move", "anchored"])
def test_a_hidden_column_stays_hidden(recipe, hidden, last):
    def hide(_, sheet):
        for columns in ("C:C", "E:XFD"):
            sheet.set_column(columns, None, None, {"hidden": True})

    save(["name", "pin", "salary", "note"], [" lamp ", "p1", 5, last], then=hide)
    cleanse(recipe)
    assert hidden_headings() == hidden


def test_a_drop_down_on_another_sheet_keeps_its_column():
    def add_form(book, _):
        book.add_worksheet("Form").data_validation("A1", {"validate": "list", "source": "=Data!$C$2:$C$9"})

    save(["name", "pin", "room"], [" lamp ", "p1", "hall"], then=add_form)
    cleanse(REMOVE_PIN)
    assert cells() == [["name", None, "room"], ["lamp", None, "hall"]]


def test_the_header_cells_of_a_table_stay_and_so_does_a_table_below_it():
    def add_tables(_, sheet):
        sheet.add_table("A1:B2", {"columns": [{"header": "name"}, {"header": "pin"}]})
        sheet.add_table("A4:B5", {"columns": [{"header": " Region"}, {"header": "Sales"}]})

    save([], [" lamp ", "p1"], [], [], [" north", 2], then=add_tables)
    cleanse(REMOVE_PIN)
    assert [row for row in cells() if any(row)] == [
        ["name", "pin"],
        ["lamp", None],
        [" Region", "Sales"],
        [" north", 2],
    ]


def test_libreoffice_opens_and_recalculates_a_cleansed_workbook(libreoffice):
    def finish(_, sheet):
        sheet.add_table(
            "A1:C3", {"name": "Stock", "columns": [{"header": name} for name in ("name", "salary", "size")]}
        )
        sheet.set_column("B:B", None, None, {"hidden": True})

    save([], [" lamp ", 5, ("=LEN(A2)", 6)], [" stool", 7, ("=SUM(Stock[salary])+C2", 18)], then=finish)
    cleanse([TRIM, {"fields": ["name"], "operations": ["upper"], "new_columns": True}])
    with libreoffice("out.xlsx", "csv").open() as file:
        header, *rows = csv.reader(file)
    assert header == ["name", "salary", "size", "name_Cleansed"]
    assert rows == [["lamp", "5", "4", "LAMP"], ["stool", "7", "16", "STOOL"]]
    saved = openpyxl.load_workbook(libreoffice("out.xlsx", "xlsx")).active
    assert saved.column_dimensions["B"].hidden and list(saved.tables) == ["Stock"]


def test_a_workbook_with_macros_is_only_written_as_xlsm():
    Path("macros.bin").write_bytes(b"macros")
    save(["name"], [" lamp "], then=lambda book, _: book.add_vba_project("macros.bin"), name="in.xlsm")
    tc.cleanse_file("in.xlsm", "out.xlsm", TRIM)
    assert parts("out.xlsm")["xl/vbaProject.bin"] == b"macros"
    with pytest.raises(tc.CleanseError, match="has macros"):
        tc.cleanse_file("in.xlsm", "out.xlsx", TRIM)


def test_the_content_type_follows_the_outputs_name():
    save(["name"], [" lamp "])
    tc.cleanse_file("in.xlsx", "out.xlsm", TRIM)
    tc.cleanse_file("out.xlsm", "out.xlsx", TRIM)
    assert holders("macroEnabled", "out.xlsm") and not holders("macroEnabled")
