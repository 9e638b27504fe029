"""One scan, from paths to findings."""

from collections.abc import Sequence

from legacy_train.tools.environment import require_supported_versions
from legacy_train.tools.scan import lookup, project, verdicts


def scan(paths: Sequence[str], excluded: Sequence[str] = (), tf: int | None = None) -> verdicts.Result:
    """Judges the project for the mode `tf`, by default the one that suits it."""
    require_supported_versions()
    with lookup.started(1) as ask:
        return verdicts.judge(project.read(paths, excluded), tf, ask)
