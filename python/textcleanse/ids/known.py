"""Whether what has the shape of a known type of ID really is one."""

from __future__ import annotations

from importlib import import_module

# Chance passes a check digit one time in ten; typing errors fail it far less often than this allows.
_LEAST_VALID = 0.7
_MOST_CHECKED = 400
_STDNUM_MODULES = {"ISIN": "isin", "CUSIP": "cusip", "FIGI": "figi", "LEI": "lei", "IBAN": "iban"}


def holds(name: str, matches: list[str | None], least_share: float) -> bool:
    """`matches` has the text of that shape in each value, if any."""
    found = [match for match in matches if match]
    if len(found) < least_share * len(matches):
        return False
    if name not in _STDNUM_MODULES:
        return True
    distinct = list(dict.fromkeys(found))
    checked = distinct[:: len(distinct) // _MOST_CHECKED + 1]
    # A CUSIP can be all digits, but a few nine-digit numbers that pass are more likely phones or amounts.
    if len(checked) < 8 and all(map(str.isdigit, checked)):
        return False
    is_valid = import_module(f"stdnum.{_STDNUM_MODULES[name]}").is_valid
    options = {"check_country": False} if name == "IBAN" else {}
    return sum(bool(is_valid(text, **options)) for text in checked) >= _LEAST_VALID * len(checked)
