"""One task of a Slurm step, whose role comes from Slurm's variables; and the batch script that starts such a step."""

import contextlib
import itertools
import os
import re
import shlex
import subprocess
import sys
from collections.abc import Mapping

from legacy_train.tools.launch import local
from legacy_train.tools.launch.plan import Plan
from legacy_train.tools.launch.supervisor import Supervisor

_PORTS_A_JOB = 64


def expand_hosts(compact: str) -> list[str]:
    """Spells out a node list such as `gpu[01-03,07],login`."""

    def numbers(ranges: str) -> list[str]:
        bounds = (piece.partition("-") for piece in ranges.split(","))
        return [str(n).zfill(len(low)) for low, _, high in bounds for n in range(int(low), int(high or low) + 1)]

    hosts = []
    for pattern in re.findall(r"(?:[^,\[]|\[[^\]]*\])+", compact):
        pieces = re.split(r"\[([^\]]*)\]", pattern)
        choices = [numbers(piece) if position % 2 else [piece] for position, piece in enumerate(pieces)]
        hosts += ["".join(parts) for parts in itertools.product(*choices)]
    return hosts


def step_addresses(variables: Mapping[str, str], first_port: int | None) -> list[str]:
    """An address for each task of this step, by rank."""
    try:
        hosts = expand_hosts(variables["SLURM_STEP_NODELIST"])
        groups = re.findall(r"(\d+)(?:\(x(\d+)\))?", variables["SLURM_STEP_TASKS_PER_NODE"])
        rank, job = int(variables["SLURM_PROCID"]), int(variables["SLURM_JOB_ID"])
    except KeyError as error:
        raise ValueError(f"--slurm must run under srun, but {error.args[0]} is not set.") from None
    counts = [int(count) for count, times in groups for _ in range(int(times or 1))]
    # Jobs that share a node get different ports.
    port = first_port or local.PORTS[job % (len(local.PORTS) // _PORTS_A_JOB) * _PORTS_A_JOB]
    places = [(node, offset) for node, count in enumerate(counts) for offset in range(count)]
    if places[rank][0] != int(variables.get("SLURM_NODEID", places[rank][0])):
        raise ValueError("--slurm needs tasks that fill one node after another. Give srun --distribution=block.")
    return [f"{hosts[node]}:{port + offset}" for node, offset in places]


def run_task(plan: Plan, addresses: list[str]) -> int:
    variables = os.environ
    job, step = variables["SLURM_JOB_ID"], variables.get("SLURM_STEP_ID", "0")
    task = local.task_process(plan, addresses, plan.roles[int(variables["SLURM_PROCID"])], f"slurm-{job}")
    run_id = f"slurm-{job}.{step}-{variables.get('SLURM_RESTART_COUNT', '0')}"
    supervisor = Supervisor([task], plan.max_restarts, together=False, run_id=run_id)
    status = supervisor.run()
    if status and not supervisor.signalled:
        # The others would wait for this task for ever. They save their work first.
        with contextlib.suppress(OSError):
            subprocess.run(["scancel", "--signal=TERM", f"{job}.{step}"], check=False)
    return status


def batch_script(
    plan: Plan, launch_args: list[str], name: str, time_limit: str | None, notice_secs: int, requeue: bool
) -> str:
    """`launch_args` are those of `legacy-train launch` for each task."""
    options = [
        f"--job-name={name}",
        f"--ntasks={len(plan.roles)}",
        *([f"--time={time_limit}"] if time_limit else []),
        f"--signal=B:USR1@{notice_secs}",
        "--requeue" if requeue else "--no-requeue",
        "--open-mode=append",
    ]
    command = shlex.join([sys.executable, "-m", "legacy_train", "launch", "--slurm", *launch_args])
    lines = [
        "#!/bin/bash",
        *(f"#SBATCH {option}" for option in options),
        "",
        f"cd {shlex.quote(os.getcwd())} || exit",
        "# Before the time limit, pass the signal on: each task saves its work and exits with 138.",
        "trap 'scancel --signal=USR1 \"$SLURM_JOB_ID\"' USR1",
        "trap : TERM",
        f"srun --ntasks={len(plan.roles)} --distribution=block --kill-on-bad-exit=0 --wait=0 {command} &",
        "step=$!",
        "# A trap ends `wait` early, so wait until the step has really gone.",
        'while wait "$step"; status=$?; kill -0 "$step" 2>/dev/null; do :; done',
        *(['[[ $status == 138 ]] && scontrol requeue "$SLURM_JOB_ID"'] if requeue else []),
        'exit "$status"',
    ]
    return "\n".join(lines) + "\n"
