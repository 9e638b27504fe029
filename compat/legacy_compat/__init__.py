"""Serves TensorFlow's old names to this process and its children. Importing this package changes nothing.

PYTEST_DONT_REWRITE: under `legacy-train run -m pytest` it is loaded before pytest, which would warn of that.
"""

from legacy_compat._install import install, installed_mode
from legacy_compat.unsupported import UnsupportedError

__all__ = ["UnsupportedError", "install", "installed_mode"]
