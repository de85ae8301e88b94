"""The user's text must not steer a terminal."""

import re

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def as_plain_text(text: str) -> str:
    r"""With each control character but tab and newline spelled out, as in \x1b."""
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text)
