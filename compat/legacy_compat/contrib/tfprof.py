"""tf.contrib.tfprof's `model_analyzer`, over `tf.profiler`."""

from typing import Any

import tensorflow.compat.v1 as tf

_Builder = tf.profiler.ProfileOptionBuilder
_PRINTED = {"output": "stdout", "dump_to_file": ""}

TRAINABLE_VARS_PARAMS_STAT_OPTIONS = {**_Builder.trainable_variables_parameter(), **_PRINTED}
FLOAT_OPS_OPTIONS = {**_Builder.float_operation(), **_PRINTED}
PRINT_ALL_TIMING_MEMORY = {**_Builder.time_and_memory(), **_PRINTED}


def print_model_analysis(
    graph: tf.Graph, run_meta: Any = None, op_log: Any = None, tfprof_cmd: str = "scope", tfprof_options: Any = 0
) -> Any:
    """Prints a profile, of the trainable variables by default, and returns it. `dump_to_file` names a file for it."""
    options = dict(tfprof_options or TRAINABLE_VARS_PARAMS_STAT_OPTIONS)
    path = options.pop("dump_to_file", "")
    if path:
        options["output"] = f"file:outfile={path}"
    return tf.profiler.profile(graph, run_meta, op_log, tfprof_cmd, options)
