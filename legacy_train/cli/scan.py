"""`legacy-train scan`: reads a project without running it, and says what will work."""

import argparse

from legacy_train.cli import printing
from legacy_train.cli.showing import scan as report
from legacy_train.tools.scan import scanning, verdicts


def main(argv: list[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="legacy-train scan",
        description="Says which of a project's old names work, without running it. "
        "The exit status is 1 if anything is unsupported.",
    )
    parser.add_argument("paths", nargs="+", metavar="PATH", help="a folder, a Python file or a notebook")
    parser.add_argument("--tf", type=int, choices=(1, 2), help="judge for this mode (default: the advised one)")
    parser.add_argument("--exclude", action="append", default=[], metavar="GLOB", help="skip names or paths that match")
    parser.add_argument("--all", action="store_true", help="also list the names that work, and every place")
    parser.add_argument("--json", action="store_true", help="print the whole result as JSON")
    options = parser.parse_args(argv)
    result = scanning.scan(options.paths, options.exclude, options.tf)
    if options.json:
        printing.show_json(report.as_data(result))
    else:
        printing.show(report.as_lines(result, options.all))
    return 1 if any(finding.verdict == verdicts.UNSUPPORTED for finding in result.findings) else 0
