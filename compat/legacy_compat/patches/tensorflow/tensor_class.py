"""A graph's tensors are exactly of the class `tf.Tensor`, and their static shape can be loosened from outside.

Today `tf.Tensor` is only their base. Code that scores images with Inception frees the batch dimension of a frozen
graph by overwriting `_shape` or `_shape_val`.
"""

from typing import Any

import tensorflow.compat.v1 as tf
from tensorflow.python.client import pywrap_tf_session
from tensorflow.python.framework import ops, tensor

from legacy_compat.mechanism.patch import Patch

patch = Patch(tf=1)


_Symbolic: Any = ops.SymbolicTensor
_SymbolicType: Any = type(_Symbolic)
_inferred_shape = pywrap_tf_session.PyTensor._shape


class _EveryTensorIsOne(_SymbolicType):
    """Eager tensors were of a subclass."""

    def __instancecheck__(cls, instance: object) -> bool:
        return isinstance(instance, tensor.Tensor) if cls is Tensor else super().__instancecheck__(instance)

    def __subclasscheck__(cls, subclass: type) -> bool:
        return issubclass(subclass, tensor.Tensor) if cls is Tensor else super().__subclasscheck__(subclass)


class Tensor(_Symbolic, metaclass=_EveryTensorIsOne):
    __doc__ = tensor.Tensor.__doc__
    __module__ = ops.__name__
    _shape_val = None  # Hides the native attribute, so that the instance's `__dict__` holds it.

    @property
    def _shape(self) -> Any:
        return _inferred_shape.__get__(self)

    @_shape.setter
    def _shape(self, shape: Any) -> None:
        self._shape_val = tf.TensorShape(shape)


def _new_tensor(cls: type, op: tf.Operation, value_index: int, dtype: Any, unique_id: int | None = None) -> Tensor:
    unique_id = ops.uid() if unique_id is None else unique_id
    return pywrap_tf_session.PyTensor.__new__(Tensor, op, value_index, tf.as_dtype(dtype), unique_id)


patch.put("tensorflow.python.framework.ops:SymbolicTensor.__new__", staticmethod(_new_tensor))
patch.put("tensorflow.python.framework.tensor:TensorSpec._to_legacy_output_classes", lambda self: Tensor)
patch.put("tensorflow{,.compat.v1,.python.framework.ops}:Tensor", Tensor)
