"""What a tool needs of the installed packages."""

from legacy_compat import versions
from legacy_train.tools.errors import UsageError


def require_supported_versions() -> None:
    try:
        versions.check()
    except ImportError as error:
        raise UsageError(str(error)) from None
