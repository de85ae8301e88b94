"""Fonts for names in scripts that matplotlib's own font lacks, such as Chinese or Thai."""

import unicodedata
import warnings
from contextlib import suppress
from functools import cache

from matplotlib import font_manager, rcParams

MISSING = "\ufffd"


def families_for(text: str) -> list[str]:
    """The usual font, and then those installed fonts that have the characters which it lacks."""
    others = {_family_with(character) for character in _lacking(text)}
    return [*rcParams["font.family"], *sorted(filter(None, others))]


def drawable(text: str) -> str:
    """With a stand-in for each character that no font has: matplotlib would warn of every one."""
    lost = {character for character in _lacking(text) if _family_with(character) is None}
    if lost:
        warnings.warn(
            f"No installed font has every character of the names, so the picture shows {MISSING} "
            "for some. Install a font that has them, such as Noto Sans, and delete matplotlib's "
            "cache of fonts. The explorer is not affected.",
            stacklevel=1,
        )
    return text.translate(dict.fromkeys(map(ord, lost), MISSING))


def _lacking(text: str) -> set[str]:
    if text.isascii():
        return set()
    usual = _characters(font_manager.findfont(font_manager.FontProperties()))
    visible = (each for each in text if not unicodedata.category(each).startswith(("Cc", "Cf")))
    return {character for character in visible if ord(character) not in usual}


@cache
def _characters(path: str) -> frozenset[int]:
    with suppress(OSError, RuntimeError):  # removed since it was listed, or not scalable
        return frozenset(font_manager.get_font(path).get_charmap())
    return frozenset()


@cache
def _family_with(character: str) -> str | None:
    for font in sorted(font_manager.fontManager.ttflist, key=lambda font: font.name):
        is_plain = font.style == "normal" and font.weight in (400, "normal")
        # Last Resort draws a box for any character.
        if is_plain and "Last" not in font.name and ord(character) in _characters(font.fname):
            return font.name
    return None
