"""What has been released stays: each name in public_api.txt, with at least the arguments listed there."""

import functools
import inspect
from pathlib import Path

import legacy_train

RELEASED = Path(__file__).with_name("public_api.txt")


def surface(module=legacy_train, prefix=""):
    for name in module.__all__:
        value = getattr(module, name)
        if inspect.ismodule(value):
            yield from surface(value, f"{prefix}{name}.")
        else:
            yield prefix + name


def arguments(name):
    value = functools.reduce(getattr, name.split("."), legacy_train)
    is_ours = callable(value) and getattr(value, "__module__", "").startswith("legacy_train")
    return list(inspect.signature(value).parameters) if is_ours else []


def test_released_names_and_arguments_remain_and_new_names_are_listed():
    released = {name: rest for name, *rest in map(str.split, RELEASED.read_text().splitlines())}
    assert sorted(surface()) == sorted(released)
    assert {name: arguments(name)[: len(listed)] for name, listed in released.items()} == released
