"""What mixes letters and digits and is no ID: times, amounts, phone numbers, parts of addresses."""

from __future__ import annotations

import re

_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?"
    r"|nov(?:ember)?|dec(?:ember)?|ene|abr|ago|dic|mai|okt|dez|mrz|mei|gen|mag|giu|lug|set|ott|out|fev|janv|avr|juin|juil)"
)
_YEAR = r"(?:(?:19|20)?\d\d)"
_FULL_YEAR = r"(?:19|20)\d\d"
_PERIOD = r"(?:q[1-4]|h[12]|(?:w|wk|cw|kw|week)[-]?[0-5]?\d(?:-[1-7])?|[mp][01]\d)"
_CURRENCY = (
    r"(?:usd|eur|gbp|jpy|chf|cad|aud|nzd|cny|rmb|inr|sek|nok|dkk|pln|czk|huf|brl|mxn|zar|hkd|sgd|krw|rub|try|aed|sar"
    r"|ils|thb|idr|myr|php|twd|ngn|kes|egp|ars|clp|cop|ron|uah|vnd|pkr|btc|rs|kr|rp|rm|kc|zl)"
)
_UNIT = (
    r"(?:[kmbglt]|[kmuc]?[gml]|km|bn|mn|mm|[kmgt]i?b(?:ps)?|[kmg]?(?:hz|wh?)|mah|kv|v|lbs?|oz|ft|in|mi|yd|[nmu]?s|sec|min"
    r"|hrs?|h|px|pt|pcs|k?cal|mph|kph|kmh|km/h|rpm|sqft|sqm|m[23]|st|nd|rd|th|[ap]m|bps?|pct)"
)
_NUMBER = r"\d+(?:\.\d+)*"

URL = re.compile(
    r"(?<![\w.+-])(?:[a-z][a-z0-9+.-]*+://|www\.|(?:[a-z0-9-]++\.)+(?:com|org|net|edu|gov|info|io|(?:co|ac)\.[a-z]{2})/)\S*",
    re.IGNORECASE,
)

# Removed from a value before it is cut into tokens, since parts of them would pass for tokens.
PASSAGES = re.compile(
    r"(?<![\w.+-])[\w.+-]++@[\w.-]+"  # a mail address
    r"|\b(?:pp[. ]|p\.|pages?\b)\s*[a-z]{0,2}\d+[a-z]?-[a-z]{0,2}\d+[a-z]?\b"
    rf"|\b{_FULL_YEAR}-?[01]\d-?[0-3]\d[T_ ]\d\d(?:[-:.]?\d\d){{0,2}}(?:[.,]\d+)?(?:Z|UTC|GMT|[+-]\d\d:?\d\d)?\b"
    r"|(?<![\w-])[a-z]*\d{1,3}(?:,\d{3})+[\w.]*",  # an amount with thousands separators
    re.IGNORECASE,
)

TOKEN = re.compile(
    "|".join(
        [
            rf"(?:\d{{1,4}}(?:st|nd|rd|th)?[-/._]?)?{_MONTH}[-/._]?(?:\d\d?[-/._]?)?{_YEAR}(?:[-_T]\d[\d.-]*Z?)?",
            rf"(?:fy|cy)[-]?{_YEAR}(?:[-/]{_YEAR})?(?:[-/_]?{_PERIOD})?",
            rf"{_FULL_YEAR}[-/._]?{_PERIOD}|{_PERIOD}[-/._]?(?:fy)?{_FULL_YEAR}|(?:q[1-4]|[1-4]q)[-/]?(?:fy)?{_YEAR}",
            rf"{_FULL_YEAR}[-/.]?[01]\d[-/.]?[0-3]\d(?:Z|UTC)",
            r"P(?=.*[YMWDHS]$)(?:\d+[YMWD])*(?:T(?:[\d.]+[HMS])+)?|(?:\d{1,3}[dhm]){1,3}(?:[\d.]{1,6}s?)",  # durations
            rf"{_CURRENCY}[-.]?{_NUMBER}[kmb]?|{_NUMBER}-?{_CURRENCY}|r\d+\.\d\d",
            rf"{_NUMBER}(?:[-x/]{_NUMBER}){{0,2}}-?{_UNIT}|{_NUMBER}(?:x{_NUMBER})+|\d\.\d+e-?\d+|\d+\.\d+[nsew]",
            r"(?:tel|phone|ph|fax|mob|mobile|cell|ext)[-.]?[\d./-]+|[\d./-]+(?:x|ext\.?)\d{1,5}|(?:1-)?8\d\d-[a-z0-9-]{7,10}",
            r"(?:apt|suite|ste|unit|room|rm|flat|floor|bldg|block|plot|box|pobox|no|nr|km|route|hwy)[-.]?[\d/-]+[a-z]?",
            r"(?:v|ver|version|http/)-?\d+(?:\.\d+)+(?:-?[a-z]+\.?\d*)?",
        ]
    ),
    re.IGNORECASE,
)

_RANGE = re.compile(r"(?:pp?(\d+)-(\d+)|(?i:([a-z]{1,2})(\d+)-\3(\d+)))")
_MOST_PAGES = 200


def is_page_range(token: str) -> bool:
    """Such as `S12-S19` or `pp101-108`."""
    if not (found := _RANGE.fullmatch(token)):
        return False
    first, last = (int(number) for number in found.groups() if number and number.isdigit())
    return 0 < last - first <= _MOST_PAGES


# Each would also fit a few random IDs, so these count only where most of a column has that form.
POSTCODE = re.compile(
    "|".join(
        [
            r"[A-Z]{1,2}\d[A-Z\d]?-?\d[ABD-HJLNP-UW-Z]{2}",  # United Kingdom
            r"[A-Z]\d[A-Z]-?\d[A-Z]\d",  # Canada
            r"(?:NL-?)?[1-9]\d{3}-?[A-Z]{2}",  # Netherlands
            r"[ACDEFHKNPRTVWXY]\d[\dW]-?[\dACDEFHKNPRTVWXY]{4}",  # Ireland
            r"[A-Z]\d{4}[A-Z]{3}",  # Argentina
            r"(?:[ABDEFHILNS]|AT|AX|BE|CH|CY|CZ|DE|DK|EE|ES|FI|FL|FO|FR|GR|HR|HU|IT|LI|LT|LU|LV|MC|MD|NO|PL|SE|SI|SK)-\d{4,5}",
            r"(?:AD|AZ|BB|HT|LT|LV|MD|VC|VG)\d{3,5}|KY\d-\d{4}",
            r"\d{1,4}(?:[-/]\d{1,4})+[A-Z]|\d{1,5}[A-Z]",  # house numbers
        ]
    ),
    re.IGNORECASE,
)

# Some postcodes have the very shape of an ID, and only the column's name tells.
COLUMN = re.compile(r"post(?:al)?[\W_]?code|(?<![a-z])(?:zip|plz)(?:[\W_]?code)?(?![a-z])|eircode", re.IGNORECASE)
