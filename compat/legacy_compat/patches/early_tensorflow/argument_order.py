"""The orders of arguments that 1.0 changed, where the arguments' types leave no doubt which order is meant."""

import functools
import linecache
import numbers
import re
import sys
from collections.abc import Callable
from typing import Any

import tensorflow
import tensorflow.compat.v1 as tf
from tensorflow.python.util import tf_decorator

from legacy_compat.moves.early import BEFORE_1_0

Function = Callable[..., Any]


def _is_number(value: Any) -> bool:
    return isinstance(value, numbers.Integral)


@functools.cache
def _is_before_1_0(path: str) -> bool:
    names = [name.replace("tensorflow", "tf") for name in BEFORE_1_0] + ["tf.initialize_all_variables"]
    return bool(re.search(rf"\b({'|'.join(names)})\b|tf\.(concat|split)\(\d", "".join(linecache.getlines(path))))


def _concat(todays: Function, /, *args: Any, **kwargs: Any) -> Any:
    """It was `concat(concat_dim, values)`."""
    if "concat_dim" in kwargs:
        kwargs["axis"] = kwargs.pop("concat_dim")
    elif args and _is_number(args[0]) and "values" in kwargs:
        args = (kwargs.pop("values"), *args)
    elif len(args) > 1 and _is_number(args[0]) and not _is_number(args[1]):
        args = (args[1], args[0], *args[2:])
    return todays(*args, **kwargs)


def _split(todays: Function, /, *args: Any, **kwargs: Any) -> Any:
    """It was `split(split_dim, num_split, value, name)`. A plain number cannot be split."""
    if not ({"split_dim", "num_split"} & kwargs.keys() or (args and _is_number(args[0]))):
        return todays(*args, **kwargs)
    given = {**dict(zip(("split_dim", "num_split", "value", "name"), args)), **kwargs}
    if not {"split_dim", "num_split", "value"} <= given.keys():
        return todays(*args, **kwargs)
    return todays(axis=given.pop("split_dim"), num_or_size_splits=given.pop("num_split"), **given)


def _cross_entropy(todays: Function, /, *args: Any, **kwargs: Any) -> Any:
    """It was `(logits, labels)`. Later releases refused them by position, as this does unless the file is that old."""
    if "targets" in kwargs:
        kwargs["labels"] = kwargs.pop("targets")
    by_position = args and args[0] is not None and len(args) + ("labels" in kwargs) == 2 and "logits" not in kwargs
    if by_position and _is_before_1_0(sys._getframe(2).f_code.co_filename):
        return todays(**dict(zip(("logits", "labels"), args)), **kwargs)
    return todays(*args, **kwargs)


def _sampled_loss(todays: Function, /, *args: Any, **kwargs: Any) -> Any:
    """It was `(weights, biases, inputs, labels)`, and labels are integers."""
    is_floating = [getattr(getattr(tensor, "dtype", None), "is_floating", None) for tensor in args[2:4]]
    if is_floating == [True, False]:
        args = (*args[:2], args[3], args[2], *args[4:])
    return todays(*args, **kwargs)


def _resize_images(todays: Function, /, *args: Any, **kwargs: Any) -> Any:
    """It was `(images, new_height, new_width)`."""
    if len(args) > 2 and _is_number(args[1]):
        args = (args[0], args[1:3], *args[3:])
    return todays(*args, **kwargs)


def _reverse(todays: Function, /, *args: Any, **kwargs: Any) -> Any:
    """It took a boolean for each axis."""
    if len(args) > 1 and isinstance(args[1], list | tuple) and all(isinstance(flag, bool) for flag in args[1]):
        args = (args[0], [axis for axis, flag in enumerate(args[1]) if flag], *args[2:])
    return todays(*args, **kwargs)


def _adapt(modules: tuple[Any, ...], names: str, adapter: Function) -> None:
    for name in names.split():
        todays = getattr(modules[0], name)

        def either_order(*args: Any, _todays: Function = todays, **kwargs: Any) -> Any:
            return adapter(_todays, *args, **kwargs)

        adapted = tf_decorator.make_decorator(todays, either_order)
        for module in modules:
            setattr(module, name, adapted)


def apply() -> None:
    _adapt((tensorflow, tf), "concat", _concat)
    _adapt((tensorflow, tf), "split", _split)
    _adapt((tensorflow, tf), "reverse", _reverse)
    _adapt((tf.image,), "resize_images", _resize_images)
    _adapt((tf.nn,), "nce_loss sampled_softmax_loss", _sampled_loss)
    kinds = ("sigmoid", "softmax", "sparse_softmax")
    _adapt((tf.nn,), " ".join(f"{kind}_cross_entropy_with_logits" for kind in kinds), _cross_entropy)
