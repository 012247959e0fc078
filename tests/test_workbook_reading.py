"""Workbooks are read as they show."""

import random
import re
import struct

import pytest
import randomness
import textcleanse as tc
from workbooks import (
    REMOVE_PIN,
    SHEET,
    TRIM,
    cells,
    cleanse,
    edit,
    holders,
    parts,
    records,
    save,
    save_kinds_of_value,
    save_parts,
    workbook,
)

pytestmark = pytest.mark.usefixtures("in_a_folder")


KINDS_OF_VALUE = [
    {
        "zip": "04217",
        "day": "2024-07-01",
        "at": "2024-07-02T00:00:00",
        "opens": "09:30:00",
        "paid": "yes",
        "share": 0.5,
        "code": "#N/A",
    },
    {
        "zip": "00501",
        "day": "2024-07-02",
        "at": "2024-07-02T12:00:00",
        "opens": None,
        "paid": " no ",
        "share": 3,
        "code": "x",
    },
]


def test_values_are_read_as_they_show():
    save_kinds_of_value()
    assert records("in.xlsx") == KINDS_OF_VALUE


@pytest.mark.parametrize("extension", ["xls", "ods"])
def test_other_kinds_of_workbook_give_the_same_values(libreoffice, extension):
    save_kinds_of_value()
    tc.cleanse_file(libreoffice("in.xlsx", extension), "out.xlsx", [])
    assert records(f"saved/in.{extension}") == records("out.xlsx") == KINDS_OF_VALUE


def test_strict_open_xml_is_read_and_written():
    save(["name"], [" lamp "])
    strict = rb"schemas.openxmlformats.org/(officeDocument|spreadsheetml)/2006/(relationships|main)"
    save_parts({name: re.sub(strict, rb"purl.oclc.org/ooxml/\1/\2", data) for name, data in parts("in.xlsx").items()})
    cleanse(TRIM)
    assert records("out.xlsx") == [{"name": "lamp"}] and not holders(" lamp ")


def test_xlsb_is_read_with_its_leading_zeros():
    def record(kind, body=b""):
        return bytes([kind] if kind < 128 else [kind & 127 | 128, kind >> 7]) + bytes([len(body)]) + body

    def text(value):
        return struct.pack("<I", len(value)) + value.encode("utf-16-le")

    def links(**targets):
        kinds = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
        found = (f'<Relationship Id="{kind}" Type="{kinds}/{kind}" Target="{to}"/>' for kind, to in targets.items())
        return f"<Relationships>{''.join(found)}</Relationships>"

    def row(number, cell):
        return record(0, struct.pack("<I13x", number)) + cell

    styles = record(615, struct.pack("<I", 1)) + record(44, struct.pack("<H", 164) + text("00000"))
    styles += record(617, struct.pack("<I", 2)) + record(47, bytes(16)) + record(47, struct.pack("<HH12x", 0, 164))
    rows = row(0, record(6, bytes(8) + text("zip"))) + row(1, record(5, struct.pack("<IId", 0, 1, 4217)))
    contents = {
        "[Content_Types].xml": "<Types/>",
        "_rels/.rels": links(officeDocument="xl/workbook.bin"),
        "xl/_rels/workbook.bin.rels": links(worksheet="worksheets/sheet1.bin", styles="styles.bin"),
        "xl/workbook.bin": record(156, bytes(8) + text("worksheet") + text("Data")) + record(144) + record(132),
        "xl/styles.bin": styles,
        "xl/worksheets/sheet1.bin": record(129) + record(148, bytes(16)) + record(145) + rows + record(146),
    }
    save_parts(contents, "in.xlsb")
    assert records("in.xlsb") == [{"zip": "04217"}]


@pytest.mark.parametrize(("code", "value"), [('0#" "##', "06 12"), ("00", 612), ('0000" kg"', 612)])
def test_a_number_is_text_only_where_it_shows_as_a_code_with_a_leading_zero(code, value):
    save(["ref"], then=lambda book, sheet: sheet.write("A2", 612, book.add_format({"num_format": code})))
    assert records("in.xlsx") == [{"ref": value}]


def test_a_formula_whose_result_is_empty_text_has_a_result(libreoffice):
    workbook([9, "desk", '=IF(A7>1,"","x")'])
    assert records(libreoffice("in.xlsx", "ods"), sheet="Data")[-1]["since"] in ("", None)


def test_a_formula_without_a_result_gives_no_new_column():
    workbook([9, "=B4"])
    with pytest.raises(tc.CleanseError, match=r"row 7, field 'Name'.*--uncalculated empty"):
        cleanse(TRIM | {"new_columns": True})


def test_a_long_whole_number_keeps_its_digits():
    save(["id"], [1])
    edit(SHEET, b"<v>1</v>", b"<v>1234567890123456789</v>")
    assert records("in.xlsx") == [{"id": 1234567890123456789}]


def test_a_number_that_is_no_date_stays_a_number():
    save(["phone"], then=lambda book, sheet: sheet.write("A2", 4155550123, book.add_format({"num_format": "d/m/y"})))
    assert records("in.xlsx") == [{"phone": 4155550123}]


def test_a_formula_without_a_result_is_an_error_in_another_format():
    workbook([9, "desk", "=A4+1"])
    with pytest.raises(tc.CleanseError, match=r"row 7, field 'since'.*formula.*--uncalculated empty"):
        records("in.xlsx", sheet="Data")
    assert records("in.xlsx", sheet="Data", uncalculated="empty")[-1] == {"id": 9, "Name": "desk", "since": None}


def test_a_sheet_without_a_header():
    save([" lamp ", 4], [" desk ", 7])
    with pytest.raises(tc.CleanseError, match=r"row 1: .*--no-header"):
        cleanse(TRIM | {"fields": "*"})
    cleanse(TRIM | {"fields": ["1"], "new_columns": True}, no_header=True)
    assert cells() == [[" lamp ", "lamp", 4], [" desk ", "desk", 7]]


def test_damage_anywhere_is_an_error_or_harmless(capfd):
    save(["name", "pin", "size"], [" lamp ", "p1", ("=LEN(A2)", 6)], then=lambda _, sheet: sheet.set_column("B:B", 30))
    whole, rng, refused = parts("in.xlsx"), random.Random(0), 0
    for _ in range(randomness.ROUNDS // 2):
        name = rng.choice([SHEET, SHEET, "xl/workbook.xml", "xl/sharedStrings.xml", "xl/_rels/workbook.xml.rels"])
        data = bytearray(whole[name])
        data[rng.randrange(len(data))] = rng.choice(b'<>/"09AZ: \xff')
        save_parts(whole | {name: bytes(data)})
        try:
            cleanse(REMOVE_PIN)
        except tc.Error:
            refused += 1
    assert refused and "panicked" not in capfd.readouterr().err
