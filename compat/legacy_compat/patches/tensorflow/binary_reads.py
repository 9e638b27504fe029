"""On Python 2, and up to TensorFlow 1.0, `GFile(path, "r").read()` gave an image's bytes. Later it raised."""

import functools
from typing import Any

from tensorflow.python.lib.io import file_io


def apply() -> None:
    todays = file_io.FileIO.read

    @functools.wraps(todays)
    def read(self: Any, n: int = -1) -> Any:
        try:
            return todays(self, n)
        except UnicodeDecodeError as error:
            if n != -1 or 0 not in error.object:  # text in another encoding has no zero byte
                raise
            return error.object

    file_io.FileIO.read = read
