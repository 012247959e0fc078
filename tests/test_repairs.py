"""The repairs and `redact`: their results, the text that they must leave alone, and the two engines on near misses."""

import random
import unicodedata

import pytest
import textcleanse as tc
from randomness import ROUNDS

CODE_PAGES = ["cp1252", "latin-1", "cp1250", "cp1251", "mac-roman", "cp437", "cp1257"]
NAMES = [
    "Ångström",
    "Šibenik",
    "Łęczna",
    "Çorlu",
    "Đà Lạt",
    "Ярославль",
    "Πάτρα",
    "חיפה",
    "دبي",
    "札幌市",
    "it’s 5 €",
    "ok 🙂",
]


@pytest.fixture(params=[tc.Pipeline, tc.pure.Pipeline], ids=["default", "pure"])
def run(request):
    """Runs an operation on one value, and checks that a list gives the same."""

    def run(kind, text, **options):
        pipeline = request.param([{"kind": kind, **options}])
        result = pipeline(text)
        assert pipeline(["x" * 61, text, None])[1:] == [result, None]
        return result

    return run


def garbled(text, encoding):
    return "".join(bytes([byte]).decode(encoding, "ignore") or chr(byte) for byte in text.encode())


@pytest.mark.parametrize("times", [1, 2, 3])
@pytest.mark.parametrize("encoding", CODE_PAGES)
def test_garbled_names_come_back(run, encoding, times):
    texts = NAMES
    for _ in range(times):
        texts = [garbled(text, encoding) for text in texts]
    assert [run("fix_encoding", text) for text in texts] == NAMES


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Genève – ZÃ¼rich", "Genève – Zürich"),
        ("dÃ©jÃ vu", "déjà vu"),
        ("crÃ¨me â€œbrÃ»lÃ©eâ€?", "crème “brûlée\ufffd"),
        (garbled("é", "latin-1") + "t\xed\xa0\xbd\xed\xb9\x82", "ét🙂"),
        ("\x93ten\x94 \x96 \x805", "“ten” – €5"),
        # A letter differs from one Windows code page to the next.
        ("c\x9cur", "c\x9cur"),
    ],
)
def test_text_that_is_garbled_in_part(run, text, expected):
    assert run("fix_encoding", text) == expected


@pytest.mark.parametrize(
    "text",
    [
        *NAMES,
        *["AMANHÃ…", "“IRMÃ”", "PÄŤ", "KŘÍŽ", "Chrášťany", "CAFÉ®", "É\xa0verdade", "Fuß…", "30 Å²", "«\xa0été\xa0»"],
        *["В\xa0доме", "Ті", "Её", "СІМ", "l’été", "—Ésta", "┌─┐│a│└─┘", "2×£5", "√2", "Ώρα…", "ÇÀ?", "MAÇÃ DE"],
    ],
)
def test_text_that_only_looks_garbled_stays(run, text):
    assert run("fix_encoding", text) == text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("<ul><li>one</li><li>two </li><li>three</li></ul>", "one two three"),
        ("<!DOCTYPE html><td nowrap class=x>a<Br>b</td>", "a b"),
        ("a<SCRIPT src='x'>if (a<b) {}</script >b", "ab"),
        ("the <script> tag", "the  tag"),
        ("a<!-- never closed", "a<!-- never closed"),
        ("<a href=\"x\"title='>' data-v-1>b</a>", "b"),
        ("List<Object> x<i or y>2", "List<Object> x<i or y>2"),
        ("&am<b>p; &#x110000; &#150; &#00000000065;", "&amp; \ufffd – A"),
    ],
)
def test_strip_html(run, text, expected):
    assert run("strip_html", text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Kudu Mining (Pty) Ltd. ", "Kudu Mining"),
        ("OSPREY RES.INC.", "OSPREY RES."),
        ("Wren & Co., L L C", "Wren"),
        ("Tilia s.p.a", "Tilia"),
        ("The Limited, Inc.", "The Limited"),
        ("PT. Cendana Tbk", "Cendana"),
        ("ООО «Липа»", "«Липа»"),
        ("青葉（株）", "青葉"),
        ("明河股份有限公司", "明河"),
        (unicodedata.normalize("NFD", "Pääsu OÜ"), unicodedata.normalize("NFD", "Pääsu")),
    ],
)
def test_remove_legal_form(run, text, expected):
    assert run("remove_legal_form", text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "Sonata in C",
        "Tesco",
        "Made in U.S.A.",
        "Made in U. S. A.",
        "shop.co",
        "Known as",
        "Elm (Oak Ltd)",
        "新株",
        "Inc.",
    ],
)
def test_what_is_no_legal_form_stays(run, text):
    assert run("remove_legal_form", text) == text


def test_a_form_needs_a_letter():
    with pytest.raises(tc.ConfigError, match="must have a letter"):
        tc.ops.RemoveLegalForm(["..."])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("联系zoë@exämple.org谢谢", "联系<EMAIL>谢谢"),
        ("'eve@example.org',to=eve%40example.org&x", "'<EMAIL>',to=<EMAIL>&x"),
        ('{"db_Password": "a\\"b c", "n": 1}', '{"db_Password": "<SECRET>", "n": 1}'),
        ('{\\"apiKey\\":\\"k 1\\"}', '{\\"apiKey\\":\\"<SECRET>\\"}'),
        ("Pwd=a,b&c;User=x", "Pwd=<SECRET>;User=x"),
        ("Authorization: Basic ZXZlOng= ok", "Authorization: Basic <SECRET> ok"),
        ("with bearer a1b2c3d4.", "with bearer <SECRET>."),
        ("(eyJhbGciOiJub25lIn0.eyJhIjoxfQ.c2ln)", "(<SECRET>)"),
        ("amqp://eve:p@ss@198.51.100.4:5672/q", "amqp://eve:<SECRET>@<IP>:5672/q"),
        ("src:2001:db8::8a2e:370: lost ::ffff:192.0.2.1.", "src:<IP>: lost <IP>."),
        ("/0:0:0:0:0:0:0:1:2181", "/<IP>:2181"),
        ("3782 822463 10005,5555555555554444,no9386011117947", "<CARD>,<CARD>,<IBAN>"),
        ("+44 (0)20 7946-0958; 1-202-555-0143; 202.555.0143", "<PHONE>; <PHONE>; <PHONE>"),
    ],
)
def test_redact(run, text, expected):
    assert run("redact", text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "blk_4111111111111111 x4111111111111111 0.4111111111111111 41111111111111110",
        "PWD=/home/eve token::parse max_tokens=5 Bearer shares",
        "10:20:30 +1000 2024 at +51.507351 tz +02:00",
        "root@host logo@2x.png 256.1.1.1 v1.2.3.4 dead::beef 00:1a:2b:3c:4d:5e:6f:70",
        "GB82 WEST 1234 5698 7654 33, 202 555 0143, 7-202-555-0143",
    ],
)
def test_what_is_not_private_stays(run, text):
    assert run("redact", text) == text


def test_redact_names_an_unknown_kind():
    with pytest.raises(tc.ConfigError, match="email"):
        tc.ops.Redact(["emial"])


# Pieces that make matches and near misses when they are strung together at random.
_PIECES = {
    "fix_encoding": [
        *(garbled(c, page) for c in "éàŠя’語🙂" for page in CODE_PAGES),
        *"aB ?\ufffdÃÂâé…’\xa0\x92√├Я東٤\u0301",
        "s ",
    ],
    "strip_html": [
        *"<<>>/ \t='\"&;#xX1a-é",
        "<b",
        "<p",
        "</P>",
        "<Br",
        "<Data",
        "<style>",
        "</style",
        "<!--",
        "-->",
        " hidden",
        " x=",
        "&amp",
        "&#15",
        "<!doctype html",
    ],
    "remove_emoji": [*"1#©™a ❤👩🏽🇫‼〰㊗—\u200d\ufe0e\ufe0f\u20e3\U000e0067"],
    "remove_legal_form": [
        *" ..,()（）«SALs&-é株",
        "Ltd",
        "co",
        "Inc",
        " AB",
        "SpA",
        "the",
        "ООО",
        "ао",
        "有限公司",
        "(publ)",
        "PT",
        "Elm",
        " L",
    ],
    "redact": [
        *"  ::..--=,&'\"\\/@+()_0114aFxé東{",
        *[
            "pwd",
            "Token",
            "api key",
            "bearer ",
            "basic ",
            "eyJ",
            "://",
            "%40",
            "io",
            "xn--",
            "2x",
            "version",
            "::",
            "db8:",
            "1.2.",
            "255",
        ],
        *[
            "4111",
            "1111",
            " 1111",
            "4111111111111111",
            "NO93",
            "8601 ",
            "1117947",
            "202",
            "-555-",
            "0143",
            "(202)",
            "+44",
            "1:2:3:4",
        ],
    ],
    "title": [*" -'.1ßéÉa", "mc", "MC", "ii", "IV", "vii", "i", "o", "ǆ", "\u0301"],
}


@pytest.mark.parametrize("kind", _PIECES)
def test_engines_agree_on_near_misses(kind):
    operation = {"kind": kind, "names": True} if kind == "title" else kind
    ours, pure = tc.Pipeline([operation]), tc.pure.Pipeline([operation])
    changed = 0
    for seed in range(ROUNDS // 3):
        rng = random.Random(seed)
        pieces = rng.sample(_PIECES[kind], rng.randint(3, 12))
        texts = ["".join(rng.choices(pieces, k=rng.randint(1, 14))) for _ in range(40)]
        for text, result in zip(texts, ours(texts), strict=True):
            assert result == pure(text), text
            changed += result != text
    assert changed > ROUNDS // 4
