"""Summaries go to standard error, which leaves standard output to the results."""

import sys
from argparse import Namespace


def say(arguments: Namespace, message: str) -> None:
    if not arguments.quiet:
        print(message, file=sys.stderr)
