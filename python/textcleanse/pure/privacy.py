"""`redact`. Each search gives the spans to mask in a text, in order."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from ipaddress import IPv6Address

from regex import Match, Pattern, escape

from textcleanse.pure.chars import UNSPACED, pattern
from textcleanse.pure.engine import Step

Span = tuple[int, int]
# What to mask at a match, if anything, given where the last mask ended.
Judge = Callable[[str, Match[str], int], Span | None]

_WORD = rf"[[\p{{L}}\p{{M}}--{UNSPACED}]\p{{Nd}}]"
_LETTER = rf"[{_WORD}--\p{{Nd}}]"
_STARTS_NUMBER = rf"(?<!{_WORD}|[0-9][-.])"
_ENDS_NUMBER = rf"(?!{_WORD}|[-.][0-9])"
_SPACE = r"[ \t-\r]"

_DOMAIN = pattern(rf"(?:@|%40)(?![0-9]x\.)(?:[{_WORD}\-]++\.)+(?:xn--[a-z0-9]++|{_LETTER}{{2,}}+)(?!{_WORD})")
_LOCAL_PART = pattern(rf"(?r)[{_WORD}_][{_WORD}._%+\-'’]*")

_QUOTED = pattern(
    r"""(?<quote>["'])(?<value>(?:\\.|(?!\g<quote>).)*+)|\\(?<quote>["'])(?<value>.*?)(?:\\\g<quote>|\Z)"""
)
_BARE_END = pattern(rf"""{_SPACE}|[&;,](?:{_SPACE}|["'\\]|[-A-Za-z0-9_.]++[=:]|\Z)|\Z""")
_NO_VALUE = pattern(rf"""[{{\[](?:{_SPACE}|["{{]|\Z)""")
_BEARER = pattern(r"(?<![A-Za-z0-9])(?ai:bearer) (?<token>[-A-Za-z0-9._~+/=]++)")
_JWT = pattern(r"(?<![-A-Za-z0-9_])eyJ[-A-Za-z0-9_]*+(?:\.[-A-Za-z0-9_]*+){2,4}+")
_URL_PASSWORD = pattern(rf"""://[^{_SPACE}/"<>:]*+:(?<password>[^{_SPACE}/"<>]+)@""")

_IBAN_START = pattern(rf"(?<!{_WORD})[A-Za-z]{{2}}[0-9]{{2}}")
_CARD_START = pattern(rf"{_STARTS_NUMBER}(?<!_-?)[0-9]{{4}}")
_CARD_LAYOUTS = [
    pattern(rf"{layout}{_ENDS_NUMBER}")
    for layout in (
        r"[0-9]{13,19}",
        r"[0-9]{4}([- ])[0-9]{4}\1[0-9]{4}\1[0-9]{4}\1[0-9]{1,3}",
        r"[0-9]{4}([- ])[0-9]{4}\1[0-9]{4}\1[0-9]{1,4}",
        r"[0-9]{4}([- ])[0-9]{6}\1[0-9]{4,5}",
    )
]
_IPV4 = pattern(rf"(?<!{_WORD}|[0-9]\.)(?:[0-9]{{1,3}}\.){{3}}[0-9]{{1,3}}(?!{_WORD}|\.[0-9])")
_IPV6_RUN = pattern(r"(?<![0-9A-Fa-f:.])[0-9A-Fa-f.]*+:[0-9A-Fa-f:.]*+")
_LONGEST_IPV6_RUN = 64
_INTERNATIONAL = pattern(rf"(?<!{_WORD})\+(?=\(?[1-9])")
_PHONE_GROUP = pattern(r"[-. ]?(?:\((?<digits>[0-9]++)\)|(?<digits>[0-9]++))")
_NORTH_AMERICAN = pattern(
    rf"(?:{_STARTS_NUMBER}1[-. ]|{_STARTS_NUMBER})[0-9]{{3}}([-.])[0-9]{{3}}\1[0-9]{{4}}{_ENDS_NUMBER}"
    rf"|(?:{_STARTS_NUMBER}1[-. ]?)?\([0-9]{{3}}\)[- ]?[0-9]{{3}}[-. ][0-9]{{4}}{_ENDS_NUMBER}"
)
_IS_WORD = pattern(_WORD).match
_AT_END_OF_NUMBER = pattern(_ENDS_NUMBER).match


def _whole(text: str, match: Match[str], done: int) -> Span:
    return match.span()


def _spans(text: str, candidates: Pattern[str], judge: Judge) -> Iterator[Span]:
    done = at = 0
    while match := candidates.search(text, at):
        if span := judge(text, match, done):
            yield span
            done = at = span[1]
        else:
            at = match.start() + 1


def _email(text: str, domain: Match[str], done: int) -> Span | None:
    local = _LOCAL_PART.match(text, done, domain.start())
    return (local.start(), domain.end()) if local else None


def _named_secret(text: str, name: Match[str], done: int) -> Span | None:
    start = name.end()
    if quoted := _QUOTED.match(text, start):
        return quoted.span("value") if quoted["value"] else None
    if _NO_VALUE.match(text, start) or (name["name"].lower().endswith("pwd") and text.startswith("/", start)):
        return None
    ending = _BARE_END.search(text, start)
    assert ending
    value = text[start : ending.start()].rstrip(")]}\"'\\")
    return (start, start + len(value)) if value else None


def _bearer(text: str, match: Match[str], done: int) -> Span | None:
    token = match["token"].rstrip(".")
    is_token = len(token) >= 20 or (len(token) >= 6 and not token.isalpha())
    return (match.start("token"), match.start("token") + len(token)) if is_token else None


def _jwt(text: str, match: Match[str], done: int) -> Span:
    return match.start(), match.start() + len(match[0].rstrip("."))


def _iban(lengths: list[str]) -> Judge:
    def layout(length: int) -> Pattern[str]:
        groups, rest = divmod(length - 1, 4)
        return pattern(rf"(?:[A-Za-z0-9]{{4}}[- \xa0]?){{{groups}}}[A-Za-z0-9]{{{rest + 1}}}(?!{_WORD})")

    layouts = {entry[:2]: layout(int(entry[2:])) for entry in lengths}

    def judge(text: str, start: Match[str], done: int) -> Span | None:
        country = layouts.get(start[0][:2].upper())
        if not country or not (match := country.match(text, start.start())):
            return None
        plain = "".join(filter(str.isalnum, match[0]))
        number = int("".join(str(int(c, 36)) for c in plain[4:] + plain[:4]))
        return match.span() if number % 97 == 1 else None

    return judge


def _card(networks: list[str]) -> Judge:
    def is_card(digits: str) -> bool:
        is_real = any(
            low <= digits[: len(low)] <= high and str(len(digits)) in lengths
            for low, high, *lengths in map(str.split, networks)
        )
        doubled = (sum(divmod(2 * int(digit), 10)) for digit in digits[-2::-2])
        return is_real and (sum(map(int, digits[::-2])) + sum(doubled)) % 10 == 0

    def judge(text: str, start: Match[str], done: int) -> Span | None:
        matches = filter(None, (layout.match(text, start.start()) for layout in _CARD_LAYOUTS))
        return next((match.span() for match in matches if is_card("".join(filter(str.isdigit, match[0])))), None)

    return judge


def _ipv4(version_words: list[str]) -> Judge:
    words = "|".join(map(escape, version_words))
    after_version = pattern(rf"""(?<=(?<![A-Za-z])(?ai:{words})[ :=/"'.]{{0,4}})""").match

    def judge(text: str, match: Match[str], done: int) -> Span | None:
        is_address = all(int(part) < 256 for part in match[0].split("."))
        return match.span() if is_address and not after_version(text, match.start()) else None

    return judge


def _is_ipv6(text: str) -> bool:
    try:
        IPv6Address(text)
    except ValueError:
        return False
    return any(map(str.isdigit, text)) and not all(len(group) == 2 for group in text.split(":"))


def _ipv6(text: str, run: Match[str], done: int) -> Span | None:
    start, address = run.start(), run[0]
    if len(address) > _LONGEST_IPV6_RUN:
        return None
    follows_word = start > 0 and _IS_WORD(text, start - 1)
    if follows_word or (address.startswith(":") and not address.startswith("::")):
        start += address.index(":") + 1
        address = address.partition(":")[2]
    if _IS_WORD(text, run.end()) and not address.endswith("."):
        address = address.rpartition(":")[0]
    address = address.rstrip(".")
    # What follows the last colon may be a port, or nothing.
    shorter, _, port = address.rpartition(":")
    for candidate in (address, shorter if port.isdigit() or not port else ""):
        if _is_ipv6(candidate):
            return start, start + len(candidate)
    return None


def _international(text: str, plus: Match[str], done: int) -> Span | None:
    found = None
    at = plus.end()
    lengths: list[int] = []
    while (group := _PHONE_GROUP.match(text, at)) and sum(lengths) + len(group["digits"]) <= 15:
        lengths.append(len(group["digits"]))
        at = group.end()
        # A time zone before a year, or a number with decimals, is shorter than this.
        is_doubtful = len(lengths) == 2 and (lengths[0] > 3 or group[0].startswith("."))
        if sum(lengths) >= (11 if is_doubtful else 8) and not group[0].endswith(")") and _AT_END_OF_NUMBER(text, at):
            found = plus.start(), at
    return found


def redact(
    kinds: list[str],
    masks: list[str],
    secret_names: list[str],
    schemes: list[str],
    version_words: list[str],
    cards: list[str],
    iban_lengths: list[str],
) -> Step:
    names = "|".join(map(escape, secret_names))
    secret_name = pattern(
        rf"""(?<name>(?ai:{names}))["'\\ ]{{0,3}}+(?>=>|:=|=|:(?!:))[ \t]*+(?:(?ai:{"|".join(schemes)}) )?+"""
    )
    searches: dict[str, list[tuple[Pattern[str], Judge]]] = {
        "secret": [
            (_URL_PASSWORD, lambda text, match, done: match.span("password")),
            (secret_name, _named_secret),
            (_BEARER, _bearer),
            (_JWT, _jwt),
        ],
        "email": [(_DOMAIN, _email)],
        "iban": [(_IBAN_START, _iban(iban_lengths))],
        "card": [(_CARD_START, _card(cards))],
        "ip": [(_IPV6_RUN, _ipv6), (_IPV4, _ipv4(version_words))],
        "phone": [(_INTERNATIONAL, _international), (_NORTH_AMERICAN, _whole)],
    }
    chosen = [(*search, mask) for kind, mask in zip(kinds, masks, strict=True) for search in searches[kind]]

    def masked(text: str, number: int = 0) -> str:
        """Each search sees only what the earlier ones have left."""
        if number == len(chosen):
            return text
        candidates, judge, mask = chosen[number]
        parts, done = [], 0
        for start, end in _spans(text, candidates, judge):
            parts += [masked(text[done:start], number + 1), mask]
            done = end
        return "".join(parts) + masked(text[done:], number + 1)

    return masked
