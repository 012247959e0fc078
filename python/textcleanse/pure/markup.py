"""`decode_entities` and `strip_html`."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from regex import Match

from textcleanse.pure.chars import SPACE, pattern
from textcleanse.pure.engine import Step

_REFERENCE = pattern(r"&(?:\#(?<decimal>[0-9]++)|\#[xX](?<hex>[0-9A-Fa-f]++)|[A-Za-z0-9]++);")
_GAP = r"[ \t\n\f\r]"
_VALUE = r"""(?<quoted>"[^"]*+"|'[^']*+')|[^ \t\n\f\r"'<>]++"""
_ATTRIBUTE_NAME = r"[A-Za-z_:@][-A-Za-z0-9_:.]*+"
_ATTRIBUTE = rf"""(?:{_GAP}++|(?<=["']))(?>{_ATTRIBUTE_NAME}{_GAP}*+={_GAP}*+(?:{_VALUE})|(?<bare>{_ATTRIBUTE_NAME}))"""
_TAG = pattern(rf"<(?<closes>/?)(?<name>[A-Za-z][A-Za-z0-9:]*+)(?<attributes>(?:{_ATTRIBUTE}){{0,64}}+){_GAP}*+/?>")
_DOCTYPE = pattern(r"(?a)<!(?i:doctype html)[^<>]*+>")
_IS_SPACE = pattern(SPACE).match


def decode_entities(names: list[str], texts: list[str], windows_1252: str) -> Callable[[str], str]:
    known = dict(zip(names, texts, strict=True))

    def decoded(match: Match[str]) -> str:
        if not (digits := match["decimal"] or match["hex"]):
            return known.get(match[0][1:], match[0])
        # Eight digits are already too many.
        code = int(digits.lstrip("0")[:8] or "0", 10 if match["decimal"] else 16)
        if 0x80 <= code < 0xA0:
            return windows_1252[code - 0x80]
        return "\ufffd" if code == 0 or 0xD800 <= code < 0xE000 or code > 0x10FFFF else chr(code)

    return lambda text: _REFERENCE.sub(decoded, text)


class _Markup:
    def __init__(self, blocks: list[str], inline: list[str], hidden: list[str], switches: list[str]) -> None:
        self._blocks = set(blocks)
        self._elements = {*blocks, *inline, *hidden}
        self._switches = set(switches)
        self._endings = {name: pattern(rf"(?a)</(?i:{name}){_GAP}*+>") for name in hidden} | {"<!--": pattern("-->")}

    def pieces(self, text: str) -> Iterator[str | None]:
        """The text between markup, and None for each block tag."""
        # Looking again for an ending that is not there would take quadratic time.
        endings = dict(self._endings)
        done = at = 0
        while (at := text.find("<", at)) >= 0:
            end, name = self._tag(text, at)
            if name in endings and text[at + 1] != "/":
                if ending := endings[name].search(text, end or at + len(name)):
                    end = ending.end()
                else:
                    del endings[name]
            if not end:
                at += 1
                continue
            yield text[done:at]
            if name in self._blocks:
                yield None
            done = at = end
        yield text[done:]

    def _tag(self, text: str, at: int) -> tuple[int, str]:
        """Where it ends, or 0; and its name."""
        if text.startswith("<!--", at):
            return 0, "<!--"
        if doctype := _DOCTYPE.match(text, at):
            return doctype.end(), ""
        tag = _TAG.match(text, at)
        if not tag or (name := tag["name"].lower()) not in self._elements:
            return 0, ""
        is_prose = not tag["quoted"] and any(
            "-" not in word and word.lower() not in self._switches for word in tag.captures("bare")
        )
        is_capitalised = tag["name"] not in (name, name.upper()) and name != "br"
        follows_word = text[at - 1 : at].isascii() and text[at - 1 : at].isalnum()
        is_type = is_capitalised and follows_word and not tag["closes"] and not tag["attributes"]
        return (0, "") if is_prose or is_type else (tag.end(), name)


def strip_html(names: list[str], texts: list[str], windows_1252: str, **lists: list[str]) -> Step:
    decode = decode_entities(names, texts, windows_1252)
    markup = _Markup(**lists)

    def step(text: str) -> str:
        kept: list[str] = []
        is_parted = False
        for piece in markup.pieces(text):
            if piece is None:
                is_parted = True
            elif piece:
                if is_parted and kept and not _IS_SPACE(kept[-1][-1]) and not _IS_SPACE(piece):
                    kept.append(" ")
                kept.append(decode(piece))
                is_parted = False
        return "".join(kept)

    return step
