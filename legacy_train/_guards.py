"""The switches of the safety features. Imports no TensorFlow."""

import os

OFF_VARIABLE = "LEGACY_TRAIN_GUARDS_OFF"
GRACE_VARIABLE = "LEGACY_TRAIN_GRACE_SECS"
# A file that a task locks while the launcher must not kill it.
BUSY_VARIABLE = "LEGACY_TRAIN_BUSY_FILE"
GUARDS = ("signals", "fallback", "lock", "cleanup", "nan", "stuck")
_DEFAULT_GRACE_SECS = 27  # schedulers commonly kill after 30


def parse_off(text: str) -> set[str]:
    names = {name.strip().lower() for name in text.split(",")} - {""}
    unknown = sorted(names - {*GUARDS, "all"})
    if unknown:
        raise ValueError(f"There is no guard {unknown[0]!r} to turn off. Choose from {', '.join(GUARDS)}, or all.")
    return set(GUARDS) if "all" in names else names


def is_on(guard: str) -> bool:
    try:
        return guard not in parse_off(os.environ.get(OFF_VARIABLE, ""))
    except ValueError as error:
        raise ValueError(f"{OFF_VARIABLE}: {error}") from None


def grace_secs() -> int:
    """How long after a signal a job may take to stop, not counting its saves."""
    text = os.environ.get(GRACE_VARIABLE, "").strip() or str(_DEFAULT_GRACE_SECS)
    if not text.isdecimal() or not int(text):
        raise ValueError(f"{GRACE_VARIABLE} must be a whole number of seconds, 1 or more, not {text!r}.")
    return int(text)
