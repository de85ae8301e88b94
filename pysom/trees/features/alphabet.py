"""What each character beyond ASCII means to the core, which cuts text into words."""

import unicodedata
from functools import cache

from pysom import _core

# The starts of Unicode's names for the scripts that put no spaces between words.
UNSPACED = (
    *("CJK", "IDEOGRAPHIC", "HIRAGANA", "KATAKANA", "HALFWIDTH KATAKANA", "BOPOMOFO", "YI "),
    *("THAI", "LAO", "KHMER", "MYANMAR", "TIBETAN", "TAI ", "JAVANESE", "BALINESE"),
)
ZERO_WIDTH_SPACE = "\u200b"


def alphabet_of(forest: _core.Forest) -> dict[int, tuple[_core.Letter, str]]:
    return {point: _describe(chr(point)) for point in _core.characters_beyond_ascii(forest)}


@cache
def _describe(character: str) -> tuple[_core.Letter, str]:
    """Its kind, and a form that is the same in any case, and composed or not."""
    plain = unicodedata.normalize("NFKD", character)
    folded = unicodedata.normalize("NFKD", plain.casefold())
    # Turkish pairs the dotted and the dotless i otherwise than other languages do.
    folded = folded.replace("i\u0307", "i").replace("\u0131", "i")
    category = unicodedata.category(character)
    if category == "Cf" and character != ZERO_WIDTH_SPACE:  # such as a soft hyphen
        return _core.Letter.accent, ""
    if category.startswith("M"):
        return _core.Letter.accent, "" if character == "\u0307" else folded
    if category == "Nd":
        return _core.Letter.digit, str(unicodedata.digit(character))
    if category.startswith("L"):
        if unicodedata.name(character, "").startswith(UNSPACED):
            return _core.Letter.unspaced, folded
        return _core.Letter.upper if category in ("Lu", "Lt") else _core.Letter.lower, folded
    if category in ("Sc", "Sm", "So", "Nl", "No") or folded in "?!%\u061f":
        return _core.Letter.sign, folded
    return _core.Letter.gap, ""
