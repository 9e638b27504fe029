"""The "old" interpreter here is this one under the import layer, so no old release is needed."""

import json
import shlex

import numpy as np
import pytest

from legacy_train.cli.main import main
from legacy_train.tools.compare import verdict
from legacy_train.tools.compare.probe import Arrays
from legacy_train.tools.compare.runs import Run
from tests.processes import COMMAND, PROGRAMS

SCRIPT = PROGRAMS / "compared.py"
UNDER_THE_LAYER = f'PLAYS_OLD=1 exec {shlex.join(COMMAND)} run "$@"'


@pytest.fixture
def compare(tmp_path, capsys):
    def run(*args, python=UNDER_THE_LAYER):
        old = tmp_path / "old-python"
        old.write_text(f"#!/bin/sh\n{python}\n")
        old.chmod(0o755)
        status = main(["compare", "--old-python", str(old), "--json", *map(str, args)])
        printed = capsys.readouterr()
        return status, json.loads(printed.out) if printed.out else printed.err

    return run


def test_a_replay_from_the_same_weights_is_the_same_and_writes_nothing(compare, tmp_path):
    status, report = compare("--replay-input", SCRIPT, "--model_dir", tmp_path / "model", "--shuffle")
    assert (status, report["verdict"], report["inputs_differ"]) == (0, "same", True)
    assert "dense/kernel/Momentum" in [row["name"] for row in report["variables"]]
    assert not (tmp_path / "model").exists()


def test_a_planted_difference_is_caught(compare, tmp_path):
    status, report = compare("--steps", 3, SCRIPT, "--model_dir", tmp_path / "model", "--planted")
    assert (status, report["verdict"], report["inputs_differ"]) == (1, "different", False)
    rows = {row["name"]: row for row in report["variables"]}
    assert rows["dense_1/kernel"]["old_to_new"] > 1e-4 > rows["dense_1/kernel"]["old_to_old"]
    assert rows["global_step"]["within_tolerance"]


@pytest.mark.parametrize("spelling", ["{}", "--model_dir={}", "--hparams=rate=1,out={}"])
def test_an_existing_model_folder_is_refused(compare, tmp_path, spelling):
    (tmp_path / "checkpoint").touch()
    status, message = compare(SCRIPT, spelling.format(tmp_path))
    assert status == 2 and "existing model folder" in message and "Run 1" not in message


@pytest.mark.parametrize(
    "python, cause",
    [("echo no such module; exit 7", "status 7. Its last output:\n    no such module"), ("true", "never called")],
)
def test_an_old_side_that_does_not_train(compare, python, cause):
    status, message = compare(SCRIPT, python=python)
    assert status == 2 and cause in message


SEEDED, RESEEDED = [["RandomUniform", 1, 5]], [["RandomUniform", 1, 9]]


@pytest.mark.parametrize(
    "old, again, new, expected, reason",
    [
        ({}, {}, {"w": [1, 2.000001]}, "same", "within the tolerance"),
        ({}, {}, {"w": [1, np.nan]}, "different", "not by chance: w"),
        ({}, {}, {"w": [1]}, "different", "same variables: w"),
        ({}, {}, {"step": 10**6 + 1}, "different", "not by chance: step"),
        ({}, {"w": [1, 2.1]}, {"w": [1, 2.2]}, "cannot tell", "script is random"),
        ({}, {"w": [1, 2.1]}, {}, "cannot tell", "script is random"),
        ({}, {"w": [1, 2.001]}, {"w": [1, 9]}, "different", "not by chance: w"),
        ({}, {"x": b"other"}, {"w": [1, 9]}, "cannot tell", "differ between the two old runs"),
        ({}, {}, {"x": b"other"}, "cannot tell", "differ between old and new"),
        ({"ops": SEEDED}, {"ops": SEEDED}, {"ops": RESEEDED, "w": [1, 9]}, "cannot tell", "seeds that differ"),
        ({"ops": SEEDED}, {"ops": SEEDED}, {"ops": SEEDED, "w": [1, 9]}, "different", "not by chance: w"),
    ],
)
def test_verdicts(tmp_path, old, again, new, expected, reason):
    def run(name, w=(1, 2), step=10**6, x=b"text", ops=()):
        batches, final = Arrays(str(tmp_path / name / "batches")), Arrays(str(tmp_path / name / "final"))
        batches.write([("x", x)])
        final.write([("w", np.float32(w)), ("step", step)])
        return Run("1.15.5", [0.5], list(ops), batches, final)

    comparison = verdict.weigh(run("a", **old), run("b", **again), run("c", **new), 1e-5, 1e-4, replayed=False)
    assert comparison.verdict == expected
    assert reason in "\n".join(comparison.reasons)
