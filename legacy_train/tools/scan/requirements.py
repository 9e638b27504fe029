"""Compares the pins of a requirements file with what is installed."""

import re
from collections.abc import Iterator

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from legacy_compat import versions

_EMULATED = re.compile(r"tensorflow(-[cg]pu|-estimator)?|keras(-applications|-preprocessing)?")
_UNDER_TENSORFLOW = ("numpy", "protobuf", "tensorboard", "h5py", "gast", "absl-py", "grpcio", "wrapt", "tf-slim")


def _advice(wanted: Requirement) -> str | None:
    name = canonicalize_name(wanted.name)
    if _EMULATED.fullmatch(name):
        return "Leave it out when you install: legacy-train stands in for it."
    installed = versions.installed(name)
    if installed is None or wanted.specifier.contains(installed, prereleases=True):
        return None
    if name in _UNDER_TENSORFLOW:
        return f"Leave it out when you install: it could break today's TensorFlow, which works with {installed}."
    return f"{installed} is installed, and may behave differently."


def findings(text: str) -> Iterator[tuple[str, str, int]]:
    """The pin, the advice and its line."""
    for number, line in enumerate(text.splitlines(), start=1):
        try:
            wanted = Requirement(re.split(r"\s+(?:#|--|\\)", line)[0].strip())
        except InvalidRequirement:  # a comment, an option or an address
            continue
        if wanted.specifier and (not wanted.marker or wanted.marker.evaluate()) and (advice := _advice(wanted)):
            yield f"{wanted.name}{wanted.specifier}", advice, number
