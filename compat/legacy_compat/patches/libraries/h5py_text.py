"""A pinned Keras 2.2 or 2.3 decodes the text attributes of its `.h5` files, which h5py 3 has decoded already."""

from typing import Any

import numpy as np

from legacy_compat import tables


class _Decoded(str):
    def decode(self, encoding: str = "utf-8", errors: str = "strict") -> str:
        return str(self)


def _decodable(value: Any) -> Any:
    # A list, since Keras tests the truth of its arrays of names.
    if isinstance(value, np.ndarray) and value.ndim == 1 and (value.dtype == object or not value.size):
        return list(map(_decodable, value))
    return _Decoded(value) if isinstance(value, str) else value


def apply(h5py: Any) -> None:
    if tables.has_own_keras():
        todays = h5py.AttributeManager.__getitem__
        h5py.AttributeManager.__getitem__ = lambda self, name: _decodable(todays(self, name))
