"""Adds members to a class, even one that is written in C and so refuses `setattr`."""

from typing import Any


def add_members(owner: type, members: dict[str, Any]) -> None:
    try:
        for name, member in members.items():
            setattr(owner, name, member)
    except TypeError:
        import ctypes
        import gc

        [namespace] = gc.get_referents(owner.__dict__)
        namespace.update(members)
        ctypes.pythonapi.PyType_Modified(ctypes.py_object(owner))
