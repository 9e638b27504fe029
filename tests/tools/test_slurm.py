"""Needs a real Slurm, and submits a job to it only when LEGACY_TRAIN_TEST_SLURM=1."""

import os
import re
import subprocess
import time

import pytest
import tensorflow.compat.v1 as tf

from tests import processes, toy

pytestmark = pytest.mark.skipif(not os.environ.get("LEGACY_TRAIN_TEST_SLURM"), reason="set LEGACY_TRAIN_TEST_SLURM=1")


def slurm(*words):
    return subprocess.run(words, capture_output=True, text=True, check=True).stdout.strip()


def wait_until(condition, log):
    deadline = time.monotonic() + processes.PATIENCE
    while not condition():
        assert time.monotonic() < deadline, log.read_text()[-3000:]
        time.sleep(0.5)


def test_job_is_signalled_requeued_and_finishes(tmp_path):
    folder, log, script = tmp_path / "m", tmp_path / "log", tmp_path / "job.sh"
    job = [processes.PROGRAMS / "embeddings.py", folder, "pause"]
    assert (
        processes.legacy_train("launch", "--workers=2", "--ps=1", "--evaluator", "--sbatch", script, *job).returncode
        == 0
    )
    log.touch()
    number = slurm("sbatch", "--parsable", f"--output={log}", script)
    try:
        wait_until(lambda: '[chief 0] {"paused"' in log.read_text(), log)
        slurm("scancel", "--batch", "--signal=USR1", number)
        wait_until(lambda: "Restarts=1" in slurm("scontrol", "show", "job", number), log)
        saved = tf.train.load_variable(str(folder), "global_step")
        (tmp_path / "m.go").touch()
        wait_until(lambda: not slurm("squeue", "--noheader", "--jobs", number), log)
        assert "JobState=COMPLETED" in slurm("scontrol", "show", "job", number), log.read_text()[-3000:]
    finally:
        subprocess.run(["scancel", number], capture_output=True)
    assert saved >= 30 and re.findall(r'\[chief 0\] {"start": (\d+)}', log.read_text()) == ["0", str(saved)]
    last = tf.train.load_variable(str(folder), "global_step")
    assert last >= 120 and toy.scalars(folder / "eval", "accuracy")[-1][0] == last
