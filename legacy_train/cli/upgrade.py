"""`legacy-train upgrade`: writes a copy of an old graph that a plain TensorFlow loads."""

import argparse
import os

from legacy_train.cli import printing


def main(argv: list[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="legacy-train upgrade",
        description="Writes a mended copy of TensorFlow 1's graph files. OLD is never changed.",
    )
    parser.add_argument("old", metavar="OLD", help="a .meta, .pb or .pbtxt file, a SavedModel, or a model folder")
    parser.add_argument("new", metavar="NEW", help="where the copy goes; it must not exist")
    parser.add_argument("--json", action="store_true", help="print the result as JSON")
    options = parser.parse_args(argv)
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    from legacy_train.tools.upgrade import upgrade

    report = upgrade(options.old, options.new)
    if options.json:
        printing.show_json(report)
    else:
        printing.show(f"{path}: {'; '.join(changes) or 'needed no change'}." for path, changes in report.items())
    return 0
