"""Adam for large embeddings, as a Keras optimizer."""

from typing import Any

import tensorflow.compat.v1 as tf
import tf_keras


@tf_keras.utils.register_keras_serializable("legacy_train")
class LazyAdam(tf_keras.optimizers.legacy.Adam):
    """Adam that, for a sparse gradient, updates only the rows that it names, and only their moments."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if self.amsgrad:
            raise ValueError("LazyAdam has no amsgrad form. Use Adam, or leave amsgrad off.")

    def _resource_apply_sparse(self, grad: Any, var: Any, indices: Any, apply_state: Any = None) -> Any:
        key = var.device, var.dtype.base_dtype
        now = (apply_state or {}).get(key) or self._fallback_apply_state(*key)
        moments, updates = [], []
        for slot, decay, news in (("m", now["beta_1_t"], grad), ("v", now["beta_2_t"], tf.square(grad))):
            stored = self.get_slot(var, slot)
            moments.append(decay * tf.gather(stored, indices) + (1 - decay) * news)
            updates.append(
                tf.raw_ops.ResourceScatterUpdate(resource=stored.handle, indices=indices, updates=moments[-1])
            )
        step = now["lr"] * moments[0] / (tf.sqrt(moments[1]) + now["epsilon"])  # "lr" holds the bias correction
        return tf.group(tf.raw_ops.ResourceScatterSub(resource=var.handle, indices=indices, updates=step), *updates)
