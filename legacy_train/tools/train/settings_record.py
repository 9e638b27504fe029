"""The settings that a model folder was last trained with."""

import os
from typing import Any

from legacy_train.storage import files, layout

_FORMAT_VERSION = 1
_DECISIVE_FLAGS = ("model_fn", "input_fn", "data_dir", "batch_size", "seed", "dtype", "loss_scale", "fine_tune")


def of(options: Any, user_params: dict[str, Any]) -> dict[str, Any]:
    flags = {name: options[name].value for name in _DECISIVE_FLAGS}
    return {**{name: value for name, value in flags.items() if value is not None and value is not False}, **user_params}


def read(model_dir: str) -> dict[str, Any] | None:
    path = os.path.join(model_dir, layout.SETTINGS_RECORD)
    record = files.read_record(path, _FORMAT_VERSION)
    if record and not isinstance(record.get("settings"), dict):
        raise ValueError(f"{path} is damaged (it has no settings). Restore it, or delete it to go on without it.")
    return record["settings"] if record else None


def write(model_dir: str, settings: dict[str, Any]) -> None:
    files.write_record(os.path.join(model_dir, layout.SETTINGS_RECORD), _FORMAT_VERSION, settings=settings)


def changes(before: dict[str, Any], now: dict[str, Any]) -> list[str]:
    names = [name for name in {**before, **now} if repr(before.get(name)) != repr(now.get(name))]
    return [f"{name} was {before.get(name)!r} and is {now.get(name)!r}" for name in names]
