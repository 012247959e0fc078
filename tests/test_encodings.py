"""Text files in any encoding: only the cells that a rule reads are decoded, and all other bytes are copied."""

import json
import random

import pytest
import randomness
import textcleanse as tc

NOTHING = {"fields": "*", "operations": [{"kind": "drop_end", "count": 0}]}
WORDS = {
    "pounds": ("cp1252", ["£28,712", "£5"]),
    "pounds with units": ("cp1252", ["£m", "in £bn", "£million", "\xa0£\xa0"]),
    "units": ("cp1252", ["5 µg", "20 °C"]),
    "French": ("cp1252", ["Crème brûlée", "£14"]),
    "Polish": ("cp1250", ["Łódź", "Białystok", "Świnoujście", "Elbląg"]),
    "Russian": ("cp1251", ["Москва", "Нижний Новгород"]),
    "Greek": ("cp1253", ["Αθήνα", "Θεσσαλονίκη"]),
    "Japanese": ("cp932", ["東京都のソフト会社", "ポイント表示"]),
    "Chinese": ("gbk", ["北京市朝阳区", "上海市浦东新区"]),
}


@pytest.mark.parametrize(("encoding", "words"), WORDS.values(), ids=WORDS)
@pytest.mark.parametrize("separator", ["\t", "|"])
def test_the_encoding_is_found(run, read, encoding, words, separator):
    content = "".join(f"{word}{separator}x\r\n" for word in ["name", *words * 3]).encode(encoding)
    assert [row["name"] for row in read(content, header_row=1)] == words * 3
    assert run(content, NOTHING, header_row=1) == content


@pytest.mark.parametrize(("encoding", "twin"), [("cp932", b"\xfb\xfc\xfa\xb1"), ("cp950", b"\xf9\xf9")])
def test_a_character_with_two_codes_keeps_its_own(run, encoding, twin):
    assert twin.decode(encoding).encode(encoding) != twin
    content = b"name,note\na," + twin + b"\n" + twin + b",b\n"
    assert run(content, encoding=encoding) == content.replace(b"\na,", b"\nA,")


def test_a_second_byte_is_no_backslash(run):
    content = 'id,name\n1,"a \\"表\\" ソ"\n'.encode("cp932")
    assert run(content, encoding="cp932") == content.replace(b'"a', b'"A')


def test_the_unassigned_bytes_of_windows_1252_are_controls(run, read):
    content = b"id,name\n1,a\x81\x8d\x8f\x90\x9d\x80\n"
    assert read(content, encoding="cp1252")[0]["name"] == "a\x81\x8d\x8f\x90\x9d€"
    assert run(content, encoding="cp1252") == content.replace(b",a", b",A")


BAD_BYTES = {
    "UTF-8": ("utf-8", b"\xe6\x9d"),
    "Greek": ("cp1253", b"\xd2"),
    "Japanese": ("cp932", b"\x85\x7c"),
    "UTF-16": ("utf-16-le", b"\x00\xd8"),
}


def damaged(text, encoding, bad):
    return bad.join(part.encode(encoding) for part in text.split("?"))


@pytest.mark.parametrize(("encoding", "bad"), BAD_BYTES.values(), ids=BAD_BYTES)
def test_a_bad_byte_fails_only_a_row_in_which_it_is_read(run, tmp_path, encoding, bad):
    content = damaged("name,note\nα,?x\n?x,β\nγ,ok\n", encoding, bad)
    output = run(content, encoding=encoding, rejects=tmp_path / "bad.jsonl")
    assert output == damaged("name,note\nΑ,?x\nΓ,ok\n", encoding, bad)
    reject = json.loads((tmp_path / "bad.jsonl").read_bytes())
    assert (reject["line"], reject["row"][:2]) == (3, "\\x") and "--encoding" in reject["reason"]


def test_a_bad_byte_in_a_row_that_the_rule_skips_is_copied(run):
    recipe = {"fields": "name", "operations": "upper", "if": "id == '1'"}
    assert run(b"id,name\n1,\xc3\xa9\n2,\xe6\x9d\n", recipe) == b"id,name\n1,\xc3\x89\n2,\xe6\x9d\n"


def test_a_condition_does_not_read_past_a_bad_byte(run):
    with pytest.raises(tc.CleanseError, match="line 3, field 'note'"):
        run(b"name,note\na,\xc3\xa9\nb,\xe6\x9d\n", {"fields": "name", "operations": "upper", "if": "note != ''"})


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("in.csv", b"name,note\n\xc3\xa9,a\nb,\xe6\x9d\n"),
        ("in.jsonl", b'{"name": "\xc3\xa9"}\n\n{"name": "b", "note": "\xe6\x9d"}\n'),
    ],
)
def test_a_bad_byte_is_copied_but_not_converted(run, name, content):
    assert b"\xe6\x9d" in run(content, name=name)
    with pytest.raises(tc.CleanseError, match=r"line 3.*not UTF-8"):
        run(content, name=name, to="out.json")


def test_a_result_that_the_encoding_lacks_fails_only_its_row(run, tmp_path):
    output = run("name\né\nµ\n".encode("cp1252"), encoding="cp1252", rejects=tmp_path / "bad.jsonl")
    assert output == "name\nÉ\n".encode("cp1252")


@pytest.mark.parametrize("seed", range(randomness.ROUNDS // 6))
def test_any_bytes_in_other_cells_are_copied(run, small_chunks, seed):
    rng = random.Random(seed)
    encoding = rng.choice(["utf-8", "cp1252", "cp1253", "cp932", "cp950", "gb18030", "euc-kr"])
    notes = [bytes(rng.choices([*range(0x80, 0x100), *b"09\\|AZ" * 9], k=rng.randint(0, 9))) for _ in range(20)]

    def saved(name):
        return b"id,note,name\n" + b"".join(b"1," + note + b"," + name + b"\n" for note in notes)

    assert run(saved(b"x"), encoding=encoding, sep=",", quoting="csv") == saved(b"X")
