"""`legacy-train report`: shows what model folders hold, in the terminal or as one HTML page."""

import argparse
import importlib.util
import os

from legacy_train.cli import printing
from legacy_train.tools.errors import UsageError


def main(argv: list[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="legacy-train report",
        description="Shows the curves, speed, checkpoints and exports of model folders, old ones too.",
    )
    parser.add_argument("folders", nargs="+", metavar="MODEL_DIR")
    form = parser.add_mutually_exclusive_group()
    form.add_argument("--json", action="store_true", help="print each run's last and best metrics and its settings")
    form.add_argument("--html", metavar="FILE", help="write one self-contained page, with the folders' curves overlaid")
    options = parser.parse_args(argv)
    for path in options.folders:
        if "://" not in path and not os.path.isdir(path):
            raise UsageError(f"{path} is not a folder.")
    if options.html is not None:
        if not options.html.lower().endswith((".html", ".htm")):  # lest a slip overwrite a model's file
            raise UsageError(f"--html needs a file name that ends in .html, not {options.html!r}.")
        if importlib.util.find_spec("matplotlib") is None:
            raise UsageError("--html plots with matplotlib. Install it: pip install matplotlib")

    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    import tensorflow.compat.v1 as tf

    from legacy_train.cli.showing import report as terminal
    from legacy_train.storage import files
    from legacy_train.tools.report import folders, overview

    try:
        found = [folders.read(path) for path in dict.fromkeys(options.folders)]
        if options.json:
            printing.show_json({"runs": overview.runs(found)})
        elif options.html is None:
            printing.show(terminal.lines(found))
        else:
            from legacy_train.tools.report import page

            files.gfile.makedirs(os.path.dirname(options.html) or ".")
            files.write_whole(options.html, page.render(found).encode("utf-8", "backslashreplace"))
            printing.show([f"Wrote {options.html}"])
    except tf.errors.OpError as error:
        raise UsageError(error.message) from None
    return 0
