"""Without an NVIDIA driver, a session skips the optimizer's passes through MLIR, and its choice of layouts for a GPU.

1.15 had no MLIR passes. With that choice, they take a fifth of the time in which a session prepares a run.
"""

from typing import Any

import tensorflow.compat.v1 as tf

from legacy_compat.fast import machine
from legacy_compat.mechanism.patch import Function, Patch

patch = Patch(tf=1)


@patch.wrap("tensorflow.python.client.pywrap_tf_session:TF_NewSessionOptions")
def _without_idle_passes(todays: Function, target: Any = None, config: tf.ConfigProto | None = None) -> Any:
    if target or not isinstance(config, tf.ConfigProto) or machine.may_have_gpu():
        return todays(target, config)
    quicker = tf.ConfigProto()
    quicker.CopyFrom(config)
    rewrites = quicker.graph_options.rewrite_options
    rewrites.disable_tfg_optimizer = True
    if rewrites.layout_optimizer == rewrites.DEFAULT and not rewrites.cpu_layout_conversion:
        rewrites.layout_optimizer = rewrites.OFF
    return todays(target, quicker)
