"""Ways in which people's editors save the same text."""

import gzip
from itertools import cycle

import pytest
from hypothesis import strategies as st

FORMS = {
    "plain": lambda text: text.encode(),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf16": lambda text: text.encode("utf-16"),
    "empty lines": lambda text: text.replace("\n", "\n\n").encode(),
    "no final newline": lambda text: text.rstrip().encode(),
    "gzip": lambda text: gzip.compress(text.encode()),
}
every_form = pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)

line_ends = st.lists(st.sampled_from(["\n", "\r\n", "\r"]), min_size=1, max_size=3)


def with_line_ends(text, ends):
    """Each in turn. The text has no empty line, which could make one ending of two."""
    return "".join(
        line + end for line, end in zip(text.split("\n")[:-1], cycle(ends), strict=False)
    )
