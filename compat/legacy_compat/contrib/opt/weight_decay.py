"""Weight decay apart from the gradient (Loshchilov and Hutter, 2019): `var -= weight_decay * var` before each step."""

from typing import Any

import tensorflow.compat.v1 as tf

_Optimizer: Any = object  # A mixin: `super()` is the optimizer that follows it among the bases.


class DecoupledWeightDecayExtension(_Optimizer):
    """Goes before an optimizer among a class's bases. The decay is not multiplied by the learning rate."""

    def __init__(self, weight_decay: Any, **kwargs: Any) -> None:
        self._weight_decay = weight_decay
        self._decayed: set[int] | None = None
        super().__init__(**kwargs)

    def minimize(
        self,
        loss: Any,
        global_step: Any = None,
        var_list: Any = None,
        gate_gradients: int = tf.train.Optimizer.GATE_OP,
        aggregation_method: Any = None,
        colocate_gradients_with_ops: bool = False,
        name: str | None = None,
        grad_loss: Any = None,
        decay_var_list: Any = None,
    ) -> Any:
        """As in 1.15, `decay_var_list` has no effect here, and trained models depend on that."""
        if decay_var_list:
            tf.logging.warning("minimize decays every variable. To limit that, give decay_var_list to apply_gradients.")
        gating = (gate_gradients, aggregation_method, colocate_gradients_with_ops)
        return super().minimize(loss, global_step, var_list, *gating, name, grad_loss)

    def apply_gradients(
        self, grads_and_vars: Any, global_step: Any = None, name: str | None = None, decay_var_list: Any = None
    ) -> Any:
        """`decay_var_list` limits the decay to those variables."""
        self._decayed = set(map(id, decay_var_list)) if decay_var_list else None
        return super().apply_gradients(grads_and_vars, global_step=global_step, name=name)

    def _after_decay(self, grad: tf.Tensor, var: Any, indices: Any = None) -> Any:
        whole = getattr(var, "_distributed_container", lambda: var)()
        if self._decayed is not None and not {id(var), id(whole)} & self._decayed:
            return tf.control_dependencies([])
        share = tf.cast(self._call_if_callable(self._weight_decay), var.dtype.base_dtype)
        with tf.control_dependencies([grad]):  # Or the gradient might be computed from the decayed value.
            if indices is None:
                decay = tf.assign_sub(var, share * var, self._use_locking)
            else:
                decay = tf.scatter_sub(var, indices, share * tf.gather(var, indices), self._use_locking)
        return tf.control_dependencies([decay])

    def _apply_dense(self, grad: Any, var: Any) -> Any:
        with self._after_decay(grad, var):
            return super()._apply_dense(grad, var)

    def _resource_apply_dense(self, grad: Any, var: Any) -> Any:
        with self._after_decay(grad, var):
            return super()._resource_apply_dense(grad, var)

    def _apply_sparse(self, grad: Any, var: Any) -> Any:
        with self._after_decay(grad.values, var, grad.indices):
            return super()._apply_sparse(grad, var)

    def _resource_apply_sparse(self, grad: Any, var: Any, indices: Any) -> Any:
        with self._after_decay(grad, var, indices):
            return super()._resource_apply_sparse(grad, var, indices)


def extend_with_decoupled_weight_decay(base_optimizer: Any) -> type:
    """A subclass of the optimizer whose first argument is `weight_decay`."""

    class OptimizerWithDecoupledWeightDecay(DecoupledWeightDecayExtension, base_optimizer):
        def __init__(self, weight_decay: Any, *args: Any, **kwargs: Any) -> None:
            self._weight_decay, self._decayed = weight_decay, None
            base_optimizer.__init__(self, *args, **kwargs)

    return OptimizerWithDecoupledWeightDecay


class AdamWOptimizer(DecoupledWeightDecayExtension, tf.train.AdamOptimizer):
    def __init__(
        self,
        weight_decay: Any,
        learning_rate: Any = 0.001,
        beta1: Any = 0.9,
        beta2: Any = 0.999,
        epsilon: Any = 1e-8,
        use_locking: bool = False,
        name: str = "AdamW",
    ) -> None:
        settings = {"beta1": beta1, "beta2": beta2, "epsilon": epsilon}
        super().__init__(weight_decay, learning_rate=learning_rate, use_locking=use_locking, name=name, **settings)


class MomentumWOptimizer(DecoupledWeightDecayExtension, tf.train.MomentumOptimizer):
    def __init__(
        self,
        weight_decay: Any,
        learning_rate: Any,
        momentum: Any,
        use_locking: bool = False,
        name: str = "MomentumW",
        use_nesterov: bool = False,
    ) -> None:
        settings = {"momentum": momentum, "use_nesterov": use_nesterov}
        super().__init__(weight_decay, learning_rate=learning_rate, use_locking=use_locking, name=name, **settings)
