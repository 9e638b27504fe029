"""A resource variable is a `tf.Variable`. Today it is an instance of TensorFlow 2's class alone."""

from tensorflow.python.ops.resource_variable_ops import BaseResourceVariable
from tensorflow.python.ops.variable_v1 import VariableV1


def apply() -> None:
    VariableV1.register(BaseResourceVariable)
    BaseResourceVariable.initialized_value = VariableV1.initialized_value
