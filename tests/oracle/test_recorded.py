"""Each program in programs/ gives, under `legacy-train run`, what tools/record.py recorded on the old release."""

import functools
import json
import sys
from pathlib import Path

import pytest

from tools.record import ORACLE, RESULTS, run_program


@functools.lru_cache(maxsize=None)
def outcome(program):
    return run_program([sys.executable, "-m", "legacy_train", "run", "--tf", program[2]], program)


def flatten(value, path=""):
    if isinstance(value, (dict, list)) and value:
        children = value.items() if isinstance(value, dict) else enumerate(value)
        return {leaf: item for key, child in children for leaf, item in flatten(child, f"{path}[{key!r}]").items()}
    return {path: repr(value) if isinstance(value, (dict, list)) else value}


def recorded_cases():
    for path in sorted(Path(RESULTS).glob("*.json")):
        for name, expected in json.loads(path.read_text()).items():
            group = pytest.mark.xdist_group(path.stem)
            yield pytest.param(path.stem, name, expected, id=f"{path.stem}-{name}", marks=group)


@pytest.mark.parametrize("program, name, expected", list(recorded_cases()))
def test_matches_old_release(program, name, expected):
    ours = outcome(program)
    assert name not in ours["failures"], ours["failures"][name]
    got, want = flatten(ours["results"][name]), flatten(expected)
    assert sorted(got) == sorted(want)
    close = {key: pytest.approx(x, rel=2e-4, abs=2e-5) if isinstance(x, float) else x for key, x in want.items()}
    assert {key: (got[key], want[key]) for key in want if got[key] != close[key]} == {}


def programs():
    for path in sorted((ORACLE / "programs").glob("*.py")):
        yield pytest.param(path.stem, marks=pytest.mark.xdist_group(path.stem))


@pytest.mark.parametrize("program", list(programs()))
def test_every_case_was_recorded(program):
    record, ours = RESULTS / f"{program}.json", outcome(program)
    recorded = json.loads(record.read_text()) if record.exists() else {}
    assert sorted({*ours["results"], *ours["failures"]} - set(recorded)) == [], "Run tools/record.py."
