"""Building, combining and storing pipelines, and choosing the engine."""

import copy
import pickle

import pytest
import textcleanse as tc


def test_three_spellings_mean_the_same(Pipeline):
    spellings = [["trim", {"kind": "keep_start", "count": 3}], [tc.ops.Trim(), tc.ops.KeepStart(3)]]
    spellings.append(({"kind": "trim"}, tc.ops.KeepStart(count=3)))
    assert len({Pipeline(operations) for operations in spellings}) == 1
    assert Pipeline(spellings[1])(" abcd") == "abc"
    assert Pipeline(["trim"]) != Pipeline(["trim"], null="empty")


@pytest.mark.parametrize(
    ("operations", "options", "message"),
    [
        (["trim", "lowre"], {}, "operation 2: unknown operation 'lowre' \\(did you mean 'lower'"),
        ([{"kind": "keep_start", "cuont": 1}], {}, "unknown option 'cuont' \\(did you mean 'count'"),
        (["keep_start"], {}, "keep_start needs the option 'count'"),
        ([{"kind": "keep_start", "count": -1}], {}, "count: must be a whole number, 0 or more, not -1"),
        ([{"kind": "keep_start", "count": True}], {}, "whole number"),
        ([{"kind": "keep_start", "count": "3"}], {}, "whole number"),
        ([{"kind": "before_space", "count": 0}], {}, "1 or more"),
        ([{"kind": "pad_start", "count": 2, "fill": "ab"}], {}, "one character"),
        ([{"kind": "pad_start", "count": 2**40}], {}, "256 MiB"),
        ([{"kind": "normalize", "form": "nfkc"}], {}, "did you mean 'NFKC'"),
        ([{"kind": "fold_latin", "overrides": {"ue": "u"}}], {}, "one character"),
        ([{"count": 3}], {}, "an operation is a name"),
        ("trim", {}, "a list of operations"),
        (["trim"] * 1025, {}, "at most 1024"),
        ([], {"null": "emty"}, "did you mean 'empty'"),
        ([], {"max_length": -1}, "max_length"),
    ],
)
def test_mistakes_are_found_when_it_is_built(Pipeline, operations, options, message):
    with pytest.raises(tc.ConfigError, match=message):
        Pipeline(operations, **options)


def test_nothing_can_be_changed(Pipeline):
    overrides = {"ü": "ue"}
    pipeline = Pipeline([tc.ops.FoldLatin(overrides)])
    overrides["ü"] = "x"
    assert pipeline("ü") == "ue"
    with pytest.raises(AttributeError):
        pipeline.null = "empty"
    with pytest.raises(AttributeError):
        pipeline.operations[0].overrides = None
    with pytest.raises(TypeError):
        pipeline.operations[0].overrides["ü"] = "x"


def test_pickling_and_copying(Pipeline):
    pipeline = Pipeline([tc.ops.FoldLatin({"ü": "ue"}), "upper"], null="empty", max_length=9)
    for restored in (pickle.loads(pickle.dumps(pipeline)), copy.deepcopy(pipeline)):
        assert type(restored) is Pipeline and restored == pipeline and hash(restored) == hash(pipeline)
        assert restored(["für", None]) == ["FUER", ""]


def test_adding(Pipeline):
    both = Pipeline(["trim"], max_length=9) + Pipeline(["upper"], null="empty", max_length=5)
    assert both == Pipeline(["trim", "upper"], null="empty", max_length=5)
    with pytest.raises(TypeError):
        both + "lower"


def test_max_length_counts_the_code_points_of_the_result(Pipeline):
    pipeline = Pipeline(["trim"], max_length=3)
    assert pipeline("  жжж ") == "жжж"
    with pytest.raises(tc.CleanseError, match=r"^the result is longer than the 3 characters"):
        pipeline("abcd")


def test_an_unchanged_string_is_the_callers_own():
    lower, texts = (
        tc.Pipeline(["lower"]),
        [text * n for text in ("tidy", "déjà", "уже", "東京", "😀") for n in (1, 5, 40)],
    )
    for results in (lower(texts), map(lower, texts)):
        assert all(result is text for result, text in zip(results, texts, strict=True)) or tc.ENGINE == "python"


@pytest.mark.parametrize("letter", "aéж東😀")
def test_a_change_is_seen_at_every_place(letter):
    lower = tc.Pipeline(["lower"])
    for odd, mended in (("Z", "z"), ("\ud800", "\ufffd")):
        texts = [letter * before + odd + letter * after for before in range(140) for after in (0, 1, 70)]
        assert lower(texts) == list(map(lower, texts)) == [text.replace(odd, mended) for text in texts]


def test_calls_that_are_not_one_value(Pipeline):
    class Loud(Pipeline):
        def __call__(self, values):
            return super().__call__(values) + "!"

    assert Loud(["upper"])("a") == "A!"
    for args, named in (((), {}), (("a", "b"), {}), (("a",), {"null": "empty"})):
        with pytest.raises(TypeError):
            Pipeline(["upper"])(*args, **named)


@pytest.mark.parametrize("letter", "aéÿĀж\u07ff\u0800\ud7ff\uffff😀")
def test_results_are_proper_strings_at_every_length(letter):
    class Text(str):
        pass

    for length in range(140):
        for result in (
            *tc.Pipeline(["trim_end"])([f"b{letter * length} "]),
            tc.Pipeline(["casefold"])(Text(f"B{letter * length}")),
        ):
            assert type(result) is str and result.casefold() == f"b{letter * length}".casefold()
            assert result == result.encode().decode() and result.isascii() == result.encode().isascii()


def test_actions_run_in_a_fixed_order():
    pipeline = tc.actions(
        case="title", trim=True, collapse=True, initials=True, punctuation=True, special_characters=True
    )
    kinds = ["fold_latin", "replace_punctuation", "join_initials", "collapse_spaces", "trim", "title"]
    assert pipeline == tc.Pipeline(kinds)
    assert tc.actions(punctuation=True, initials=True, collapse=True)("J. R. R. Tolkien") == "JRR Tolkien"
    for mistake, message in (
        ({"colapse": True}, "did you mean 'collapse'"),
        ({"case": "Title"}, "'title'"),
        ({"trim": "no"}, "trim"),
    ):
        with pytest.raises(tc.ConfigError, match=message):
            tc.actions(**mistake)


def test_the_pure_switch_loads_no_compiled_code(python):
    code = "import sys, textcleanse as tc; "
    code += "print(tc.ENGINE, tc.Pipeline(['upper'])(['é']), 'textcleanse._native' in sys.modules)"
    assert python(code, TEXTCLEANSE_PURE="1") == "python ['É'] False"
    assert python(code, TEXTCLEANSE_PURE="0") == "rust ['É'] True"


def test_importing_loads_no_other_library(python):
    code = "import sys, textcleanse; print({'numpy', 'pandas', 'polars', 'pyarrow', 'regex'} & set(sys.modules))"
    assert python(code) == "set()"


@pytest.mark.parametrize(("name", "value"), [("TEXTCLEANSE_SIMD", "mmx"), ("TEXTCLEANSE_THREADS", "0")])
def test_a_bad_setting_is_refused(python, name, value):
    code = "try:\n import textcleanse\nexcept ValueError as error:\n print(error)"
    assert python(code, TEXTCLEANSE_PURE="", **{name: value}).startswith(name)
