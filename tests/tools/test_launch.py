"""The launcher, with scripts that import no TensorFlow."""

import json
import os
import signal
import subprocess
import time

import pytest

from tests import processes

AWKWARD = ["two words", "$(touch pwned)", "'; `id` #", "line\n#SBATCH --nodes=9", "--workers", "é\\", ""]
ROLE = "import json, os, sys, time\nconfig = json.loads(os.environ['TF_CONFIG']); kind = config['task']['type']\n"


def script(folder, body):
    (folder / "job.py").write_text(ROLE + body)
    return folder / "job.py"


def is_alive(pid):
    for _ in range(100):
        if subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout[:1] in (
            "",
            "Z",
        ):
            return False
        time.sleep(0.1)
    return True


def test_each_task_gets_its_role_and_a_label(tmp_path):
    job = script(tmp_path, "print(json.dumps([config, sys.argv[1:]]), end='')")
    done = processes.legacy_train("launch", "--workers", 2, "--ps", 1, "--evaluator", job, *AWKWARD)
    said = dict(line[1:].split("] ", 1) for line in done.stdout.splitlines())
    assert done.returncode == 0 and sorted(said) == ["chief 0", "evaluator 0", "ps 0", "worker 0"]
    config, args = json.loads(said["worker 0"])
    assert args == AWKWARD and config["task"] == {"type": "worker", "index": 0}
    assert "evaluator" not in config["cluster"] and "evaluator" in json.loads(said["evaluator 0"])[0]["cluster"]
    assert all(hosts[0].startswith("127.0.0.1:") for hosts in config["cluster"].values())


def test_restarts_are_bounded_and_nothing_is_left(tmp_path):
    body = (
        "import subprocess\nchild = subprocess.Popen(['sleep', '600']); print(os.getpid(), child.pid)\n"
        "sys.exit(7) if kind == 'worker' else time.sleep(600)"
    )
    done = processes.legacy_train("launch", "--workers", 2, "--ps", 1, "--max_restarts", 2, script(tmp_path, body))
    assert done.returncode == 7 and done.stdout.count("[worker 0]") == 3 and done.stdout.count("[chief 0]") == 1
    assert not any(is_alive(pid) for line in done.stdout.splitlines() for pid in line.split()[2:])


@pytest.mark.parametrize("number, status", [(signal.SIGTERM, 143), (signal.SIGKILL, -9)])
def test_tasks_end_with_the_launcher(tmp_path, number, status):
    job = processes.start(tmp_path / "log", "launch", script(tmp_path, "print(os.getpid(), 'up'); time.sleep(600)"))
    processes.wait_for_text(tmp_path / "log", "up", job)
    job.send_signal(number)
    assert job.wait(40) == status and not is_alive((tmp_path / "log").read_text().split()[2])


@pytest.mark.parametrize(
    "args, cause",
    [
        ("job.py --clean", "wipe the job"),
        ("--max_restarts 0 --sbatch - job.py --clean=true", "--no_requeue"),
        ("absent.py", "no script absent.py"),
        ("--workers 0 job.py", "1 or more"),
        ("--placement hybrid job.py", "needs --ps"),
        ("--tfjob - job.py", "needs --image"),
        ("--sbatch job.py job.py", "not a job that this command wrote"),
        ("--sbatch - --name a;b job.py", "lower-case"),
        ("--slurm job.py", "under srun"),
    ],
)
def test_mistakes(tmp_path, args, cause):
    script(tmp_path, "")
    done = processes.legacy_train("launch", *args.split(), cwd=tmp_path)
    assert done.returncode == 2 and cause in done.stderr and "Traceback" not in done.stderr


SLURM_STEP = {
    "SLURM_JOB_ID": "12",
    "SLURM_STEP_NODELIST": "gpu[08-09,11],login",
    "SLURM_STEP_TASKS_PER_NODE": "2,1(x3)",
    "SLURM_PROCID": "3",
    "SLURM_NODEID": "2",
}


def test_roles_come_from_slurms_variables(tmp_path):
    job = script(tmp_path, "print(json.dumps(config))")
    done = processes.legacy_train("launch", "--slurm", "--ps", 1, "--evaluator", "--port", 9000, job, **SLURM_STEP)
    assert json.loads(done.stdout.partition("] ")[2]) == {
        "cluster": {"chief": ["gpu08:9000"], "worker": ["gpu08:9001", "gpu09:9000"], "ps": ["gpu11:9000"]},
        "task": {"type": "ps", "index": 0},
    }


def test_batch_script_keeps_arguments_as_text_and_requeues(tmp_path):
    job = script(tmp_path, "json.dump(sys.argv[1:], open('args.json', 'w'))")
    processes.legacy_train("launch", "--sbatch", "job.sh", "--time", "1:00", job, *AWKWARD, cwd=tmp_path)
    for name, body in ("srun", 'while [[ $1 == --* ]]; do shift; done; "$@"; exit 138'), ("scontrol", 'echo "$@"'):
        (tmp_path / name).write_text(f"#!/bin/bash\n{body}\n")
        (tmp_path / name).chmod(0o755)
    one_task = {"SLURM_STEP_NODELIST": "a", "SLURM_STEP_TASKS_PER_NODE": "1", "SLURM_PROCID": "0", "SLURM_JOB_ID": "5"}
    variables = {**os.environ, **one_task, "PATH": f"{tmp_path}:{os.environ['PATH']}"}
    done = subprocess.run(["bash", tmp_path / "job.sh"], env=variables, capture_output=True, text=True, timeout=60)
    assert json.loads((tmp_path / "args.json").read_text()) == AWKWARD and not (tmp_path / "pwned").exists()
    assert (done.returncode, done.stdout) == (138, "requeue 5\n")


def test_tfjob_keeps_arguments_as_text():
    flags = ["--workers=3", "--ps=1", "--tfjob=-", "--image=my/image", "--volume=models:/models", "job.py"]
    replicas = json.loads(processes.legacy_train("launch", *flags, *AWKWARD).stdout)["spec"]["tfReplicaSpecs"]
    assert {kind: spec["replicas"] for kind, spec in replicas.items()} == {"Chief": 1, "Worker": 2, "PS": 1}
    (container,) = replicas["PS"]["template"]["spec"]["containers"]
    assert "$$(touch pwned)" in container["args"]
    assert [word.replace("$$", "$") for word in container["args"]] == ["run", "--tf", "1", "job.py", *AWKWARD]
