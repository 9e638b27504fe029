"""All-reduce for dense variables, with those that are updated sparsely kept on parameter servers."""

from collections.abc import Callable
from typing import Any

import tensorflow.compat.v1 as tf
from tensorflow.python.distribute import collective_all_reduce_strategy, distribute_lib, distribute_utils


def _is_on_server(variable: Any) -> bool:
    return isinstance(variable, tf.compat.v2.Variable) and not distribute_utils.is_distributed_variable(variable)


class HybridExtended(collective_all_reduce_strategy.CollectiveAllReduceExtended):
    """Every worker reads the servers' variables. Their gradients are gathered, and the chief alone applies them."""

    def prepare(self, server_for: Callable[[str], str | None]) -> None:
        """Call it before building each graph. `server_for` gives a new variable's device by its name, or None."""
        self._server_for = server_for

    def finish(self, train_op: Any, loss: tf.Tensor) -> tf.Tensor:
        """Call it on the built graph. Returns a tensor that each step must compute.

        Tasks that share a collective share their step's id, so the first to end a step would cancel what the others
        still run on a server. Hence all end a step together, and only the chief initialises the servers' variables.
        """
        if not self._is_chief:
            for variable in filter(_is_on_server, tf.global_variables()):
                variable._initializer_op = tf.no_op()
        with tf.control_dependencies([train_op, loss]):
            arrived = tf.identity(1.0)
        return self._container_strategy().reduce(tf.distribute.ReduceOp.SUM, arrived, axis=None)

    def _create_variable(self, next_creator: Callable[..., Any], **kwargs: Any) -> Any:
        name = kwargs.get("name") or ""
        owner = kwargs.get("colocate_with")
        device = self._server_for(name)
        if owner is not None and _is_on_server(owner):
            del kwargs["colocate_with"]
            # A slot joins its variable. An optimizer's other state, such as Adam's powers, is updated by each worker.
            if owner.op.name in name or kwargs.get("shape") == owner.shape:
                device = owner.device
        if device is None:
            return super()._create_variable(next_creator, **kwargs)
        with tf.device(None), tf.device(device):
            return next_creator(**kwargs)

    def _validate_colocate_with_variable(self, colocate_with_variable: Any) -> None:
        if not _is_on_server(colocate_with_variable):
            super()._validate_colocate_with_variable(colocate_with_variable)

    def _here(self, destination: Any) -> Any:
        if not _is_on_server(destination):
            return destination
        return distribute_utils.regroup([_identity_on(device) for device in self.worker_devices], always_wrap=True)

    def _reduce_to(self, reduce_op: Any, value: Any, destinations: Any, options: Any) -> Any:
        return super()._reduce_to(reduce_op, value, self._here(destinations), options)

    def _batch_reduce_to(self, reduce_op: Any, value_destination_pairs: Any, options: Any) -> Any:
        pairs = [(value, self._here(destination)) for value, destination in value_destination_pairs]
        return super()._batch_reduce_to(reduce_op, pairs, options)

    def _update(self, var: Any, fn: Callable[..., Any], args: Any, kwargs: Any, group: bool) -> Any:
        if not _is_on_server(var):
            return super()._update(var, fn, args, kwargs, group)
        args, kwargs = distribute_utils.select_replica(0, (args, kwargs))
        if self._is_chief:
            with tf.device(var.device), distribute_lib.UpdateContext(0):
                update = fn(var, *args, **kwargs)
        else:  # it must still take part in the gather
            parts = tf.nest.flatten([args, kwargs], expand_composites=True)
            update = tf.group([part for part in parts if tf.is_tensor(part)])
        return distribute_utils.update_regroup(self, [update], group)

    def _update_config_proto(self, config_proto: tf.ConfigProto) -> tf.ConfigProto:
        config = super()._update_config_proto(config_proto)
        config.device_filters.append("/job:ps")
        return config


def _identity_on(device: str) -> tf.Tensor:
    with tf.device(device):
        return tf.constant(0)
