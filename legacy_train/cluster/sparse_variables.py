"""Finds the variables that are updated sparsely, and deals them out to the parameter servers."""

import collections
import contextlib
from collections.abc import Callable, Iterator
from typing import Any

import tensorflow.compat.v1 as tf

from legacy_train.cluster.placement import LeastLoaded, size_in_bytes

# A variable is known by the name that it was asked for and by how many were asked for under that name before.
Key = tuple[str, int]


class _Keys:
    def __init__(self) -> None:
        self._seen: collections.Counter[str] = collections.Counter()

    def next(self, name: str) -> Key:
        self._seen[name] += 1
        return name, self._seen[name]


@contextlib.contextmanager
def recording() -> Iterator[Callable[[tf.Tensor], dict[Key, int]]]:
    """Around a trial build of the model. Gives a function from its loss to the sparse variables and their sizes."""
    keys = _Keys()
    made = {}

    def record(next_creator: Callable[..., Any], **kwargs: Any) -> Any:
        variable = next_creator(**kwargs)
        made[keys.next(kwargs.get("name") or "")] = variable
        return variable

    def sparse(loss: tf.Tensor) -> dict[Key, int]:
        trained = {key: variable for key, variable in made.items() if variable.trainable and variable.dtype.is_floating}
        gradients = tf.gradients(loss, list(trained.values()))
        return {
            key: size_in_bytes(variable.shape, variable.dtype)
            for (key, variable), gradient in zip(trained.items(), gradients)
            if isinstance(gradient, tf.IndexedSlices)
        }

    with tf.variable_creator_scope(record):
        yield sparse


def dealer(sparse: dict[Key, int], servers: int) -> Callable[[str], str | None]:
    """Called with each new variable's name in turn, it gives a server for the sparse ones."""
    keys = _Keys()
    loads = LeastLoaded(servers)

    def server_for(name: str) -> str | None:
        size = sparse.get(keys.next(name))
        return None if size is None else f"/job:ps/task:{loads.take(size)}"

    return server_for
