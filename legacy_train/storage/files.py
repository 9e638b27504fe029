"""Small file operations, which work on remote folders too."""

import contextlib
import json
import os
import sys
from typing import Any

import tensorflow.compat.v1 as tf

from legacy_train.storage.layout import PARTIAL_SUFFIX
from legacy_train.storage.schemes import no_file_system

gfile = tf.io.gfile


def as_text(path: Any) -> str:
    return os.fsdecode(path)


def is_local(path: str) -> bool:
    return "://" not in path or path.startswith("file://")


def local_path(path: str) -> str:
    return path.removeprefix("file://")


def is_link(path: str) -> bool:
    return is_local(path) and os.path.islink(local_path(path))


def is_folder(path: str) -> bool:
    return os.path.isdir(local_path(path)) if is_local(path) else gfile.isdir(path)


def require_file_system(path: str) -> None:
    scheme = path.partition("://")[0]
    if not is_local(path) and scheme not in gfile.get_registered_schemes():
        raise tf.errors.UnimplementedError(None, None, f"Cannot use {path}. {no_file_system(scheme)}")


def names_in(folder: str) -> list[str]:
    """The folder's entries, or none if it does not exist."""
    if is_local(folder) and is_folder(folder):  # TensorFlow's own listing fails on a name that is not UTF-8
        with contextlib.suppress(OSError):
            return sorted(os.listdir(local_path(folder)))
    require_file_system(folder)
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
        with contextlib.suppress(tf.errors.OpError):
            gfile.remove(partial)
        raise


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


def is_record(path: str) -> bool:
    """Whether `write_record` wrote this file, and not a user who chose the same name."""
    try:
        return not is_folder(path) and read_record(path, sys.maxsize) is not None
    except ValueError:
        return False
