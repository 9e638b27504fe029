"""Tables and JSON for the commands that report."""

import json
import math
import os
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from tabulate import tabulate

from legacy_train.tools.errors import UsageError


def _printable(text: str) -> str:
    """Users' names may hold control characters, which a terminal would obey."""
    return text if text.isprintable() else "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def table(rows: Iterable[Sequence[object]]) -> list[str]:
    """Aligned columns. Users' text is shown as it is, and never read as markup or as a number."""
    cells = [[_printable(str(cell)) for cell in row] for row in rows]
    return tabulate(cells, tablefmt="plain", disable_numparse=True).splitlines() if cells else []


def show(lines: Iterable[str]) -> None:
    encoding = sys.stdout.encoding or "utf-8"
    try:
        print("\n".join(map(_printable, lines)).encode(encoding, "backslashreplace").decode(encoding), flush=True)
    except BrokenPipeError:  # as under `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def write_page(path: str, page: str) -> None:
    try:
        os.makedirs(os.path.dirname(path) or ".", exist_ok=True)
        Path(path).write_bytes(page.encode("utf-8", "backslashreplace"))
    except OSError as error:
        raise UsageError(f"cannot write {path}: {error.strerror}.") from None


def show_json(report: Any) -> None:
    show(json.dumps(_finite(report), indent=1).splitlines())


def _finite(value: Any) -> Any:
    """JSON has no infinity or NaN, so they become null."""
    if isinstance(value, dict):
        return {key: _finite(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_finite(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
