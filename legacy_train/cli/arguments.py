"""Types of command-line arguments that several commands share."""

import argparse
import math


def tolerance(text: str) -> float:
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    if not 0 <= value < math.inf:
        raise argparse.ArgumentTypeError(f"{text!r} is not a finite number of 0 or more")
    return value


def page_path(text: str) -> str:
    """The suffix keeps a slip from overwriting one of a model's files."""
    if not text.lower().endswith((".html", ".htm")):
        raise argparse.ArgumentTypeError(f"needs a file name that ends in .html, not {text!r}")
    return text
