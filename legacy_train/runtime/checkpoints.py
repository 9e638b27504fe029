"""Finds a folder's checkpoints, even after a move or a crash, and tells damaged ones from whole ones."""

import os
import re
from collections.abc import Callable
from typing import Any, TypeVar

import tensorflow.compat.v1 as tf

from legacy_train.runtime import files
from legacy_train.runtime.files import gfile
from legacy_train.runtime.log import log

T = TypeVar("T")
STATE_FILE = "checkpoint"
BASENAME = "model.ckpt"
DAMAGED_FOLDER = "damaged"
_INDEX = re.compile(re.escape(BASENAME) + r"-(\d+)\.index")
_UNFINISHED = re.compile(
    rf"(.+-\d+|{re.escape(BASENAME)})_temp(_[0-9a-f]{{32}})?"  # a sharded save's folder
    r"|.+\.(index|data-\d+-of-\d+)\.tempstate\d+"
    r"|(checkpoint|graph\.pbtxt|.+\.meta)\.tmp[0-9a-f]{32}"
    rf"|(graph\.pbtxt|.+\.meta){re.escape(files.PARTIAL_SUFFIX)}"
)
_NOT_DAMAGE = (tf.errors.PermissionDeniedError, tf.errors.UnavailableError, tf.errors.UnauthenticatedError)
_warned_of: set[tuple[str, str]] = set()


def listed(model_dir: str) -> list[str]:
    """The folder's checkpoints, oldest first. They are not known to be whole."""
    names = files.names_in(model_dir)
    try:
        state = tf.train.get_checkpoint_state(model_dir) if STATE_FILE in names else None
    except ValueError:
        state = None
    if state is None:
        return _found_without_state(model_dir, names)
    newest = state.model_checkpoint_path
    paths = [path for path in state.all_model_checkpoint_paths if path != newest] + [newest]
    return list(dict.fromkeys(_relocated(path, model_dir, names) for path in paths))


def _relocated(path: str, model_dir: str, names: list[str]) -> str:
    """A state file may hold absolute paths, which still name the source after its folder is moved or copied."""
    name = os.path.basename(path)
    return os.path.join(model_dir, name) if _own_files(name, names) else path


def _found_without_state(model_dir: str, names: list[str]) -> list[str]:
    steps = sorted((int(match[1]), name) for name in names if (match := _INDEX.fullmatch(name)))
    paths = [os.path.join(model_dir, name.removesuffix(".index")) for _, name in steps]
    # A first save in progress has its index, but no state file yet.
    if paths and [step for step, _ in steps] != [0] and (model_dir, paths[-1]) not in _warned_of:
        _warned_of.add((model_dir, paths[-1]))
        log.warning(
            "%s is missing or unreadable. Using %s, the newest checkpoint in that folder.",
            os.path.join(model_dir, STATE_FILE),
            paths[-1],
        )
    return paths


def _own_files(name: str, names: list[str]) -> list[str]:
    pattern = re.compile(re.escape(name) + r"\.(index|meta|data-\d+-of-\d+)")
    return [candidate for candidate in names if candidate.startswith(name) and pattern.fullmatch(candidate)]


def is_inside(path: str, model_dir: str) -> bool:
    return os.path.dirname(path) == os.path.dirname(os.path.join(model_dir, "x"))


def latest(model_dir: str) -> str | None:
    """The newest checkpoint that is there, whole or not."""
    return next((path for path in reversed(listed(model_dir)) if _exists(path)), None)


def _exists(path: str) -> bool:
    return gfile.exists(path + ".index") or gfile.exists(path)  # the second is the single-file format of 0.x


def resolve(source: Any) -> str:
    """The prefix of the checkpoint that a prefix, one of its files, a model folder or a SavedModel stands for."""
    path = files.as_text(source)
    if os.path.basename(path) in (STATE_FILE, "saved_model.pb", "saved_model.pbtxt") and not gfile.isdir(path):
        path = os.path.dirname(path) or "."
    if _exists(path) and not gfile.isdir(path):
        path = re.sub(r"\.(index|meta|data-\d+-of-\d+)$", "", path)
    elif not gfile.exists(path + ".index") and gfile.isdir(path):
        inside = (os.path.join(path, "variables", "variables"), os.path.join(path, "variables"))
        path = next((p for p in inside if gfile.exists(p + ".index")), None) or latest(path) or path
    if not _exists(path) or (gfile.isdir(path) and not gfile.exists(path + ".index")):
        raise ValueError(
            f"There is no checkpoint at {files.as_text(source)}. "
            "Give a checkpoint prefix such as model.ckpt-100, a model folder, or a SavedModel folder."
        )
    return path


def saved_step(path: str) -> int:
    reader = tf.train.NewCheckpointReader(path)
    in_keras_model = "estimator_global_step/.ATTRIBUTES/VARIABLE_VALUE"
    return int(reader.get_tensor(in_keras_model if reader.has_tensor(in_keras_model) else tf.GraphKeys.GLOBAL_STEP))


def damage(path: str) -> str | None:
    """Reads the whole checkpoint, one tensor at a time, and says which file is at fault, if any."""
    if not _exists(path):
        return f"{path}.index is missing"
    suspect = f"{path}.index"
    try:
        reader = tf.train.NewCheckpointReader(path)
        dtypes = reader.get_variable_to_dtype_map()
        folder, name = os.path.split(path)
        data = [os.path.join(folder, n) for n in _own_files(name, files.names_in(folder or ".")) if ".data-" in n]
        suspect = " or ".join(data) or f"{path}.data-*"
        for name, dtype in dtypes.items():
            if dtype != tf.variant:
                reader.get_tensor(name)
    except _NOT_DAMAGE:
        raise
    except (tf.errors.OpError, IndexError, ValueError) as error:
        reason = str(getattr(error, "message", error)).strip().splitlines()[0]
        if "ermission denied" in reason:
            raise
        return f"{suspect} cannot be read ({reason})"
    return None


def use_newest_whole(model_dir: str, use: Callable[[str | None], T], set_aside: bool = False) -> T:
    """Calls `use` with the newest checkpoint, or None, and falls back to older ones while they prove damaged.

    An error with a whole checkpoint, such as one that does not fit the model, is raised as it is.
    """
    paths = listed(model_dir)
    if not paths:
        return use(None)
    damaged: dict[str, str] = {}
    for path in reversed(paths):
        try:
            result = use(path)
        except (tf.errors.OpError, ValueError, IndexError):
            fault = damage(path)
            if fault is None:
                raise
            damaged[path] = fault
            continue
        for bad, fault in damaged.items():
            fate = f" It is set aside in {_set_aside(bad, model_dir)}." if set_aside else ""
            log.warning("A checkpoint is damaged: %s. Using %s instead.%s", fault, path, fate)
        if damaged and set_aside:
            kept = [_relative(p, model_dir) for p in paths if p not in damaged]
            tf.train.update_checkpoint_state(model_dir, kept[-1], kept)
        return result
    if all(not _exists(path) for path in paths) and not any(n.startswith(BASENAME) for n in files.names_in(model_dir)):
        raise ValueError(
            f"{os.path.join(model_dir, STATE_FILE)} names the checkpoint {paths[-1]}, which is gone. "
            "Restore it, or delete that state file to start from step 0."
        )
    raise tf.errors.DataLossError(
        None,
        None,
        f"Every checkpoint of {model_dir} is damaged: {'; '.join(damaged.values())}. "
        "Restore one from a backup, or use another model_dir to start from step 0.",
    )


def _relative(path: str, model_dir: str) -> str:
    # TensorFlow makes paths relative by itself when the folder's own path is.
    return os.path.basename(path) if os.path.isabs(model_dir) and is_inside(path, model_dir) else path


def _set_aside(path: str, model_dir: str) -> str:
    target = os.path.join(model_dir, DAMAGED_FOLDER)
    name = os.path.basename(path)
    while _own_files(name, files.names_in(target)):
        target = os.path.join(target, "again")
    gfile.makedirs(target)
    for file in _own_files(name, files.names_in(model_dir)):
        gfile.rename(os.path.join(model_dir, file), os.path.join(target, file))
    return target


def remove_unfinished(model_dir: str) -> None:
    """Removes what killed saves left behind. Only the holder of the folder's lock may call this."""
    for name in files.names_in(model_dir):
        if _UNFINISHED.fullmatch(name):
            files.remove(os.path.join(model_dir, name))
