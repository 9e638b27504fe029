"""Keeps the script from changing a model folder, or anything at all once its training is over."""

import builtins
import functools
import io
import os
import shutil
import socket
import subprocess
import sys
from typing import Any

from . import patching

_MARKS_OF_A_MODEL = ("checkpoint", "graph.pbtxt", "saved_model.pb", "saved_model.pbtxt")
_MODEL_SUFFIXES = (".index", ".ckpt", ".h5", ".hdf5")
_LEVELS = 3


def _holds_model(folder: str) -> bool:
    try:
        names = os.listdir(folder)
    except OSError:
        return False
    marks = [name for name in names if name in _MARKS_OF_A_MODEL or name.endswith(_MODEL_SUFFIXES)]
    return any(os.path.isfile(os.path.join(folder, name)) for name in marks)


def _holds_model_below(path: str, levels: int = _LEVELS) -> bool:
    if not os.path.isdir(path) or _holds_model(path):
        return os.path.isdir(path)
    return levels > 0 and any(_holds_model_below(os.path.join(path, name), levels - 1) for name in os.listdir(path))


class Writes:
    """A write that must not happen goes to a mirror of its path in the scratch folder. Anything worse calls `stop`."""

    def __init__(self, scratch: str, folder: str, stop: Any) -> None:
        self._scratch = scratch
        self._mirror = os.path.join(folder, "written")
        self._stop = stop
        self.is_strict = False
        self._make_folders = os.makedirs

    def forbid_all(self) -> None:
        """What a script does after its training, such as an upload, must not be done with a model of a few steps."""
        self.is_strict = True

    def is_scratch(self, path: Any) -> bool:
        return os.path.realpath(os.fsdecode(path)).startswith(self._scratch + os.sep)

    def mirrored(self, path: Any) -> Any:
        """The path's stand-in, whose folder exists."""
        if self.is_scratch(path):
            return path
        target = self._mirror_of(path)
        self._make_folders(os.path.dirname(target), exist_ok=True)
        return target

    def _mirror_of(self, path: Any) -> str:
        text = os.fsdecode(path)
        whole = "/" + text.replace("://", "/") if "://" in text else os.path.realpath(text)
        return self._mirror + whole

    def _is_protected(self, path: Any) -> bool:
        if not isinstance(path, (str, bytes, os.PathLike)) or self.is_scratch(path):
            return False
        text = os.fsdecode(path)
        folder = os.path.realpath(text)
        if folder.startswith(("/dev/", "/proc/")) or text.startswith("ram://"):
            return False
        if self.is_strict or "://" in text:  # a remote folder cannot be told from a model's cheaply
            return True
        for _ in range(_LEVELS + 1):
            if _holds_model(folder):
                return True
            folder = os.path.dirname(folder)
            # A project's own folder may hold a downloaded model, and its data folders are not that model's.
            if folder in (os.getcwd(), os.path.dirname(folder)):
                return os.path.dirname(os.path.realpath(text)) == folder and _holds_model(folder)
        return False

    def _for_mode(self, path: Any, mode: str) -> Any:
        if not isinstance(path, (str, bytes, os.PathLike)):
            return path
        if set(mode) & set("wax+"):
            if not self._is_protected(path):
                return path
            target = self.mirrored(path)
            if "w" not in mode and os.path.isfile(path) and not os.path.exists(target):
                shutil.copyfile(path, target)
            return target
        target = self._mirror_of(path)
        return target if os.path.isfile(target) else path

    def _open(self, original: Any, file: Any, mode: str = "r", *args: Any, **kwargs: Any) -> Any:
        return original(self._for_mode(file, mode), mode, *args, **kwargs)

    def _open_object(self, original: Any, file: Any, name: Any, mode: Any = "r", *args: Any, **kwargs: Any) -> Any:
        return original(file, self._for_mode(name, mode or "a"), mode, *args, **kwargs)

    def _create(self, original: Any, *args: Any, **kwargs: Any) -> Any:
        if args and self._is_protected(args[0]) and not os.path.exists(args[0]):
            return self._make_folders(self._mirror_of(args[0]), exist_ok=True)
        return original(*args, **kwargs)

    def _change(self, verb: str, positions: Any, original: Any, *args: Any, **kwargs: Any) -> Any:
        """`positions` are those of the arguments that name what is deleted or overwritten."""
        if any(key.endswith("dir_fd") and value is not None for key, value in kwargs.items()):
            return original(*args, **kwargs)  # a step of `shutil.rmtree`, which was checked as a whole
        paths = [*args, *kwargs.values()]
        for position in positions:
            path = paths[position]
            if not isinstance(path, (str, bytes, os.PathLike)) or self.is_scratch(path):
                continue
            text = os.fsdecode(path)
            if os.path.isfile(self._mirror_of(path)) or (position and self._is_protected(path)):
                paths[position] = self.mirrored(path)
            elif (os.path.lexists(text) or "://" in text) and (self._is_protected(text) or _holds_model_below(text)):
                self._refuse(f"{verb} {text}, which holds a model or belongs to one")
        return original(*paths[: len(args)], **dict(zip(kwargs, paths[len(args) :])))

    def _command(self, words: Any) -> None:
        words = [words] if isinstance(words, (str, bytes, os.PathLike)) else list(words)
        if self.is_strict:
            self._stop(None)
        for word in " ".join(map(os.fsdecode, words)).replace("=", " ").split()[1:]:
            path = word.strip("'\"").rstrip("*")
            if os.path.isdir(path) and not self.is_scratch(path) and _holds_model_below(path, 1):
                self._refuse(f"run a command on {path}, which holds a model")

    def _refuse(self, action: str) -> None:
        self._stop(None if self.is_strict else f"It was about to {action}, and was stopped. Point it at a new folder.")

    def install(self) -> None:
        from tensorflow.python.lib.io import file_io

        for module in (builtins, io):
            patching.around(module, "open", self._open)
        patching.around(file_io.FileIO, "__init__", self._open_object)
        if "h5py" in sys.modules:
            patching.around(sys.modules["h5py"].File, "__init__", self._open_object)
        changes = {
            ("delete", (0,)): "remove unlink rmdir truncate rmtree Remove DeleteRecursively delete_file delete_file_v2 "
            "delete_recursively delete_recursively_v2",
            ("move", (0, 1)): "rename replace rename_v2 Rename",
            ("overwrite", (1,)): "Copy copy_v2",
        }
        tf = sys.modules["tensorflow"]
        owners = [os, shutil, file_io, tf.io.gfile, tf.compat.v1.io.gfile, tf.compat.v1.gfile]
        for owner in {id(owner): owner for owner in owners}.values():
            for (verb, positions), names in changes.items():
                for name in names.split():
                    patching.around(owner, name, functools.partial(self._change, verb, positions))
            if owner not in (os, shutil):
                patching.around(owner, "copy", functools.partial(self._change, "overwrite", (1,)))
            for name in ("mkdir", "makedirs", "MkDir", "MakeDirs"):
                patching.around(owner, name, self._create)
        patching.with_arguments(subprocess.Popen, "__init__", self._start_process)
        patching.around(os, "system", self._system)
        patching.around(socket.socket, "connect", self._connect)

    def _connect(self, original: Any, *args: Any) -> Any:
        if self.is_strict:
            self._stop(None)
        return original(*args)

    def _start_process(self, call: Any, arguments: Any) -> None:
        self._command(arguments["args"])
        call()

    def _system(self, original: Any, command: Any) -> int:
        self._command(command)
        return original(command)
