"""The flags of mixed precision, on absl. Importing this defines no flag and loads no TensorFlow."""

import math
import sys
from collections.abc import Sequence
from typing import Any

from absl import flags as absl_flags

from legacy_train._types import DType, Flags, SessionConfig

__all__ = ["FLAGS", "define_flags", "get_loss_scale", "get_session_config", "get_tf_dtype", "parse_flags"]

FLAGS = absl_flags.FLAGS
_DTYPES = {"fp32": "float32", "fp16": "float16", "bf16": "bfloat16"}
_DTYPE_HELP = "The type to compute in: fp32, fp16 or bf16. Weights stay float32."


def define_flags(flag_values: absl_flags.FlagValues = FLAGS) -> None:
    """Defines `--dtype`, `--loss_scale` and `--fp16_implementation`. A second call does nothing."""
    if "dtype" in flag_values and flag_values["dtype"].help.endswith(_DTYPE_HELP):
        return
    for name in ("dtype", "loss_scale", "fp16_implementation"):
        if name in flag_values:
            raise absl_flags.DuplicateFlagError(f"--{name} is already defined. Remove that, or skip define_flags().")
    absl_flags.DEFINE_enum("dtype", "fp32", list(_DTYPES), _DTYPE_HELP, flag_values=flag_values)
    absl_flags.DEFINE_string(
        "loss_scale", None, "A positive number or dynamic. By default 1, or 128 under fp16.", flag_values=flag_values
    )
    absl_flags.DEFINE_enum(
        "fp16_implementation",
        "keras",
        ["keras", "graph_rewrite"],
        "Whether the model casts to fp16 itself, or TensorFlow rewrites a float32 graph for a GPU.",
        flag_values=flag_values,
    )
    absl_flags.register_validator("loss_scale", _is_loss_scale, "must be a positive number or dynamic", flag_values)
    absl_flags.register_multi_flags_validator(
        ["dtype", "fp16_implementation"],
        lambda given: given["dtype"] == "fp16" or given["fp16_implementation"] != "graph_rewrite",
        "graph_rewrite needs --dtype=fp16",
        flag_values,
    )


def _is_loss_scale(value: Any) -> bool:
    try:
        return value in (None, "dynamic") or 0 < float(value) < math.inf
    except ValueError:
        return False


def parse_flags(argv: Sequence[str] | None = None, flag_values: absl_flags.FlagValues = FLAGS) -> absl_flags.FlagValues:
    """Resets every flag to its default, parses `argv` or else `sys.argv`, and returns the flags.

    `argv` may start with the program's name. A mistake raises `SystemExit` with a message.
    """
    words = list(sys.argv if argv is None else argv)
    if argv is not None and (not words or words[0].startswith("--")):
        words.insert(0, "program")
    flag_values.unparse_flags()
    try:
        left_over = flag_values(words)[1:]
    except absl_flags.Error as error:
        raise SystemExit(f"Bad flags: {error}") from None
    if left_over:
        raise SystemExit(f"Bad flags: unexpected argument {left_over[0]!r}. Flags look like --name=value.")
    return flag_values


def _rewrites_graph(flags_obj: Any) -> bool:
    return flags_obj.dtype == "fp16" and getattr(flags_obj, "fp16_implementation", None) == "graph_rewrite"


def get_tf_dtype(flags_obj: Flags) -> DType:
    """The type to build the model in. Under `graph_rewrite` that is float32, since TensorFlow does the casting."""
    import tensorflow.compat.v1 as tf

    return tf.float32 if _rewrites_graph(flags_obj) else tf.as_dtype(_DTYPES[flags_obj.dtype])


def get_loss_scale(flags_obj: Flags, default_for_fp16: float | str = 128) -> float | str:
    """A number or "dynamic", for `optimize_loss` or `gradients.scale_loss`."""
    if flags_obj.loss_scale is None:
        return default_for_fp16 if flags_obj.dtype == "fp16" else 1
    return "dynamic" if flags_obj.loss_scale == "dynamic" else float(flags_obj.loss_scale)


def get_session_config(flags_obj: Flags, config: SessionConfig | None = None) -> SessionConfig:
    """A copy of the `ConfigProto`, with the float16 rewrite on under `graph_rewrite`. Without a GPU it warns."""
    import tensorflow.compat.v1 as tf

    from legacy_train._log import log

    result = tf.ConfigProto(allow_soft_placement=True)
    if config is not None:
        result.CopyFrom(config)
    if _rewrites_graph(flags_obj):
        rewrites = result.graph_options.rewrite_options
        rewrites.auto_mixed_precision = rewrites.ON
        if not tf.config.list_physical_devices("GPU"):
            log.warning("graph_rewrite needs a GPU, and there is none. The loss is scaled, but all stays float32.")
    return result
