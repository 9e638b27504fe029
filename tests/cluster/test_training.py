"""Real clusters of processes on loopback."""

import json
import os
import re
import signal

import pytest
import tensorflow.compat.v1 as tf

from legacy_train.tools.launch.local import free_ports
from tests import processes, toy

JOB = processes.PROGRAMS / "embeddings.py"
pytestmark = pytest.mark.xdist_group("clusters")


def facts(output, key):
    lines = re.findall(r"^(?:\[.*?\] )?(\{.*\})$", output, re.MULTILINE)
    return [fact for fact in map(json.loads, lines) if key in fact]


def launch(folder, flags, *options):
    done = processes.legacy_train("launch", *flags.split(), JOB, folder, *options)
    assert done.returncode == 0, done.stderr[-4000:]
    return done


@pytest.fixture(scope="module")
def alone(tmp_path_factory):
    done = processes.legacy_train("run", JOB, tmp_path_factory.mktemp("alone"), "central")
    assert done.returncode == 0, done.stderr[-4000:]
    (result,) = facts(done.stdout, "accuracy")
    assert result["accuracy"] > 0.95
    return result


@pytest.mark.parametrize(
    "placement, servers, places",
    [
        ("single_ps", 1, {"table": "ps/task:0", "dense/kernel": "ps/task:0"}),
        ("balanced_ps", 2, {"table": "ps/task:1", "dense/kernel": "ps/task:0", "dense/bias": "ps/task:0"}),
        ("partitioned_ps", 2, {"table/part_0": "ps/task:1", "table/part_1": "ps/task:0"}),
        ("all_reduce --pack_size 64", 0, {"table": "chief|worker"}),
        ("hybrid", 1, {"table": "ps/task:0", "table/Adam": "ps/task:0", "dense/kernel": "chief|worker"}),
    ],
)
def test_placement_reaches_one_machines_accuracy(tmp_path, alone, placement, servers, places):
    trace = ["trace"] if placement == "partitioned_ps" else []
    output = launch(tmp_path, f"--workers 2 --ps {servers} --max_restarts 0 --placement {placement}", *trace).stdout
    (result,), devices = facts(output, "accuracy"), facts(output, "devices")[0]["devices"]
    assert all(re.search(place, re.sub("/replica:0", "", devices[name])) for name, place in places.items()), devices
    assert result["accuracy"] > alone["accuracy"] - 0.03
    if trace:  # no trainer ever holds the whole table
        assert facts(output, "most_rows")[0]["most_rows"] < 1000
    if not placement.endswith("_ps"):  # two synchronous halves of each batch make the same steps
        assert result["loss"] == pytest.approx(alone["loss"], rel=1e-3)


@pytest.mark.parametrize("shape", ["--placement all_reduce", "--placement hybrid --ps 1"])
def test_synchronous_job_ends_with_its_input_though_the_chief_lags(tmp_path, shape):
    job = [processes.PROGRAMS / "lagging_chief.py", tmp_path]
    done = processes.legacy_train("launch", "--workers", 2, "--max_restarts", 0, *shape.split(), *job)
    assert done.returncode == 0, done.stderr[-4000:]
    assert facts(done.stdout, "step") == [{"step": 4}]


def test_sync_replicas_with_an_evaluator(tmp_path):
    (result,) = facts(
        launch(tmp_path, "--workers 2 --ps 1 --evaluator --max_restarts 0", "sync_replicas").stdout, "step"
    )
    assert result["accuracy"] > 0.95
    assert toy.scalars(tmp_path / "eval", "accuracy")[-1] == (result["step"], result["accuracy"])


def test_parameter_server_strategy(tmp_path):
    output = launch(tmp_path, "--workers 2 --ps 1 --max_restarts 0", "ps_strategy").stdout
    assert (
        facts(output, "accuracy")[0]["accuracy"] > 0.95 and "job:ps" in facts(output, "devices")[0]["devices"]["table"]
    )


def test_synchronous_cluster_survives_a_signal_and_a_crash(tmp_path):
    folder, log, options = tmp_path / "m", tmp_path / "log", ["multi_worker", "batch_norm", "timed"]
    job = processes.start(log, "launch", "--workers", 2, JOB, folder, *options, "pause")
    try:
        processes.wait_for_text(log, '[chief 0] {"paused": 35}', job)
        job.send_signal(signal.SIGUSR1)
        assert job.wait(40) == 128 + signal.SIGUSR1
    finally:
        job.kill()
    saved = tf.train.load_variable(str(folder), "global_step")
    assert [fact["paused"] for fact in facts(log.read_text(), "paused")][-2:] == [saved, saved]
    done = launch(folder, "--workers 2", *options, "crash")
    assert [fact["start"] for fact in facts(done.stdout, "start")][:2] == [saved, saved]
    assert "Restarting all tasks (1 of 3)" in done.stderr and facts(done.stdout, "accuracy")[0]["accuracy"] > 0.9


@pytest.mark.parametrize("shape, victim", [("--ps 1", "ps"), ("--workers 2 --placement all_reduce", "worker")])
def test_a_signal_to_one_task_saves_the_job_before_the_restart(tmp_path, shape, victim):
    folder, log = tmp_path / "m", tmp_path / "log"
    job = processes.start(log, "launch", *shape.split(), JOB, folder, "pause")
    try:
        processes.wait_for_text(log, '[chief 0] {"paused": 31}', job)
        os.kill(int(re.search(rf'\[{victim} 0\] {{"pid": (\d+)', log.read_text())[1]), signal.SIGTERM)
        processes.wait_for_text(log, "exited with status 143", job)
        (tmp_path / "m.go").touch()
        assert job.wait(processes.PATIENCE) == 0, log.read_text()[-3000:]
    finally:
        job.kill()
    first, second = map(int, re.findall(r'\[chief 0\] {"start": (\d+)', log.read_text()))
    assert first == 0 and 31 <= second != 50


def test_signal_saves_with_a_subclassed_hook_and_the_users_handler_decides(tmp_path):
    job = processes.start(tmp_path / "log", "run", JOB, tmp_path / "m", "pause", "own_handler", "own_saver")
    try:
        processes.wait_for_text(tmp_path / "log", "paused", job)
        job.terminate()
        assert job.wait(40) == 0
    finally:
        job.kill()
    output = (tmp_path / "log").read_text()
    assert tf.train.load_variable(str(tmp_path / "m"), "global_step") == facts(output, "paused")[-1]["paused"]
    assert facts(output, "handled") == [{"handled": signal.SIGTERM}]


def run_tasks(folder, tasks):
    """Starts each (arguments, variables) by hand, as a scheduler would, and returns their outputs."""
    logs = [folder / f"log{index}" for index in range(len(tasks))]
    started = [processes.start(log, *arguments, **variables) for log, (arguments, variables) in zip(logs, tasks)]
    try:
        statuses = [task.wait(processes.PATIENCE) for task in started]
    finally:
        for task in started:
            task.kill()
    outputs = [log.read_text() for log in logs]
    assert not any(statuses), [output[-2000:] for output in outputs]
    return outputs


def test_master_trains_and_evaluates(tmp_path):
    cluster = {role: [f"localhost:{port}"] for role, port in zip(["master", "ps"], free_ports(2))}
    configs = [json.dumps({"cluster": cluster, "task": {"type": role, "index": 0}}) for role in cluster]
    output, _ = run_tasks(tmp_path, [(["run", JOB, tmp_path / "m"], {"TF_CONFIG": config}) for config in configs])
    assert "job:ps" in facts(output, "devices")[0]["devices"]["table"]
    assert toy.scalars(tmp_path / "m" / "eval", "accuracy")[-1] == (120, facts(output, "accuracy")[0]["accuracy"])


def test_worker_hosts_make_a_cluster(tmp_path):
    hosts = ",".join(f"localhost:{port}" for port in free_ports(2))
    flags = ["train", "--model_dir", tmp_path / "m", "--train_epochs=1", "--worker_hosts", hosts]
    run_tasks(tmp_path, [([*flags, "--task_index", index], {}) for index in range(2)])
    assert [step for step, _ in toy.scalars(tmp_path / "m" / "eval", "accuracy")] == [45]


def test_train_command_in_a_cluster(tmp_path):
    flags = ["--model_dir", tmp_path, "--clean", "--train_epochs=3", "--epochs_between_evals=2"]
    done = processes.legacy_train("launch", "--workers", 2, "--max_restarts", 0, "train", *flags)
    assert done.returncode == 0, done.stderr[-4000:]
    assert [step for step, _ in toy.scalars(tmp_path / "eval", "accuracy")] == [90, 135]
