"""Small file operations, all through `tf.io.gfile` so that remote folders work."""

import contextlib
import json
import os
from typing import Any

import tensorflow.compat.v1 as tf

gfile = tf.io.gfile
PARTIAL_SUFFIX = ".tmp-partial"


def as_text(path: Any) -> str:
    return os.fsdecode(path)


def is_local(path: str) -> bool:
    return "://" not in path or path.startswith("file://")


def names_in(folder: str) -> list[str]:
    """The folder's entries, or none if it does not exist."""
    try:
        return sorted(name.rstrip("/") for name in gfile.listdir(folder))
    except tf.errors.NotFoundError:
        return []


def write_whole(path: str, content: str | bytes) -> None:
    """Writes a file so that a reader sees the old content or the new, never a part."""
    partial = path + PARTIAL_SUFFIX
    try:
        with gfile.GFile(partial, "wb") as file:
            file.write(content)
        gfile.rename(partial, path, overwrite=True)
    except BaseException:
        remove(partial)
        raise


def remove(path: str) -> None:
    """Removes a file or folder, if it is there."""
    with contextlib.suppress(tf.errors.NotFoundError):
        if gfile.isdir(path):
            gfile.rmtree(path)
        else:
            gfile.remove(path)


def write_record(path: str, version: int, **fields: Any) -> None:
    """Stores a small JSON object with the version of its format."""
    write_whole(path, json.dumps({"format_version": version, **fields}))


def read_record(path: str, version: int) -> dict[str, Any] | None:
    """Reads what `write_record` stored, or returns None if there is no such file."""
    try:
        with gfile.GFile(path, "rb") as file:
            record = json.loads(file.read())
        found = int(record["format_version"])
    except tf.errors.NotFoundError:
        return None
    except (ValueError, KeyError, TypeError) as error:
        raise ValueError(f"{path} is damaged ({error}). Restore it, or delete it to go on without it.") from None
    if found > version:
        raise ValueError(f"{path} has format version {found}, from a newer legacy-train. Upgrade legacy-train.")
    return record
