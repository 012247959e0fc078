"""`match`: each value's likest texts in a reference list."""

from __future__ import annotations

from textcleanse.errors import located
from textcleanse.libraries.base import Listable, NewColumn, Table, Values
from textcleanse.libraries.registry import adapter
from textcleanse.matching.matcher import Matcher, column_texts
from textcleanse.ops.options import Count, Threshold
from textcleanse.settings import MATCH_THRESHOLD

# The matcher compares fewer than this.
_MOST_MATCHES = 100


def match(values: Values, reference: Values, *, threshold: float | None = None, top: int = 1) -> Table:
    """Each value's best match in `reference`, or up to `top` of them, with a score from 0 to 1.

    It gives `row`, `value`, `match` and `score`: a table of the column's library, or else a list of dicts.
    Where nothing reaches `threshold`, the last two are null.

    >>> match(["Alder Street Bakey", "Zenith"], ["Alder Street Bakery", "Birch Road Garage"])[0]["match"]
    'Alder Street Bakery'
    """
    with located("threshold"):
        least = MATCH_THRESHOLD if threshold is None else Threshold().check(threshold)
    with located("top"):
        top = min(Count(1).check(top), _MOST_MATCHES)
    texts = column_texts(values, "values")
    known = dict.fromkeys(filter(None, column_texts(reference, "reference", only_text=True)))
    names = list(known)
    distinct = list(dict.fromkeys(filter(None, texts)))
    found = dict(zip(distinct, Matcher(names).find(distinct, least, top), strict=True))

    rows: list[int] = []
    matches: list[str | None] = []
    scores: list[float | None] = []
    for row, text in enumerate(texts):
        if not text or not (best := found[text]):
            rows.append(row)
            matches.append(None)
            scores.append(None)
            continue
        for place, score in best:
            rows.append(row)
            # Of several spellings with its key, a value takes its own.
            matches.append(text if score == 1 and text in known else names[place])
            scores.append(score)
    columns = [
        NewColumn("row", "int", rows),
        NewColumn("value", "text", texts if top == 1 else [texts[row] for row in rows]),
        NewColumn("match", "text", matches),
        NewColumn("score", "float", scores),
    ]
    if library := adapter(values, Listable):
        return library.new_table(columns)
    cells = zip(*(column.values for column in columns), strict=True)
    return [{"row": row, "value": value, "match": name, "score": score} for row, value, name, score in cells]
