"""What each role of a job asks for, and how one machine's GPUs are shared."""

import dataclasses
import os

from legacy_train.cluster.tf_config import CHIEF, WORKER

TRAINERS = (CHIEF, WORKER)


@dataclasses.dataclass(frozen=True)
class Resources:
    """What one task needs. None leaves it to the scheduler."""

    gpus: int = 0
    cpus: int | None = None
    megabytes: int | None = None


def devices(asked: str) -> list[str]:
    """The ids for `--gpus`, which is a count or a list of ids. A count takes the first that are visible."""
    if not asked.isdecimal():
        return [one for one in asked.split(",") if one]
    visible = os.environ.get("CUDA_VISIBLE_DEVICES")
    if visible is None:
        return [str(index) for index in range(int(asked))]
    ids = [one.strip() for one in visible.split(",") if one.strip()]
    if len(ids) < int(asked):
        raise ValueError(f"--gpus asks for {asked}, but CUDA_VISIBLE_DEVICES has {len(ids)}.")
    return ids[: int(asked)]


def environment(ids: list[str], trainers: int, position: int | None) -> dict[str, str]:
    """The variables for the trainer at `position`, or for a task that does not train."""
    if position is None or not ids:
        return {"CUDA_VISIBLE_DEVICES": ""}
    if len(ids) < trainers:  # the first to start would take all of a device's memory
        return {"CUDA_VISIBLE_DEVICES": ids[position % len(ids)], "TF_FORCE_GPU_ALLOW_GROWTH": "true"}
    each = len(ids) // trainers
    return {"CUDA_VISIBLE_DEVICES": ",".join(ids[position * each : (position + 1) * each])}
