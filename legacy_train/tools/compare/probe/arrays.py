"""How a run stores what it saw."""

import json
import os
from typing import Any

import numpy as np


class Arrays:
    """Named arrays in a folder, one file each. Text is kept as hex, since pickles do not cross NumPy's releases."""

    def __init__(self, folder: str) -> None:
        self._folder = folder
        self._index = os.path.join(folder, "names.json")
        self.files: Any = {}
        if os.path.exists(self._index):
            with open(self._index) as file:
                self.files = json.load(file)

    def write(self, named: Any) -> None:
        os.makedirs(self._folder, exist_ok=True)
        for name, value in named:
            value = np.array(value, object) if isinstance(value, bytes) else np.asarray(value)
            if value.dtype.kind in "OSU":
                value = np.array([_as_bytes(item).hex() for item in value.flat], "S").reshape(value.shape)
            elif value.dtype.name == "bfloat16":
                value = value.astype(np.float32)
            self.files[name] = f"{len(self.files)}.npy"
            np.save(os.path.join(self._folder, self.files[name]), value)
        with open(self._index, "w") as file:
            json.dump(self.files, file)

    def read(self, name: str) -> Any:
        value = np.load(os.path.join(self._folder, self.files[name]))
        if value.dtype.kind == "S":
            return np.array([bytes.fromhex(item.decode()) for item in value.flat], object).reshape(value.shape)
        return value


def _as_bytes(item: Any) -> bytes:
    return item if isinstance(item, bytes) else str(item).encode("utf-8")
