"""Stand-ins for what cannot run: they import, and raise when used."""

from typing import Any, NoReturn


class UnsupportedError(NotImplementedError):
    """An old name was used that cannot work on today's TensorFlow. The message says why."""


class _StandInType(type):
    _old_name: str
    _reason: str

    def __call__(cls, *args: Any, **kwargs: Any) -> NoReturn:
        raise UnsupportedError(f"{cls._old_name} is not supported by legacy-train. {cls._reason}")

    def __getattr__(cls, name: str) -> type:
        if name.startswith("_"):
            raise AttributeError(name)
        return stand_in(f"{cls._old_name}.{name}", cls._reason)


def stand_in(old_name: str, reason: str) -> type:
    """A class, so that `isinstance` and subclassing work. Calling it or any of its members raises."""
    module, _, name = old_name.rpartition(".")
    return _StandInType(name, (), {"_old_name": old_name, "_reason": reason, "__module__": module, "__doc__": reason})


def is_stand_in(value: object) -> bool:
    return isinstance(value, _StandInType)
