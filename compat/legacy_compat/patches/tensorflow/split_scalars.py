"""`tf.strings.split` of a single string gives a vector as its ragged result, as in 1.15, and not a batch of one."""

from typing import Any

import tensorflow.compat.v2 as v2

from legacy_compat.mechanism.patch import Function, Patch
from legacy_compat.seeds import aliases

patch = Patch(tf=1)


@patch.wrap(aliases.of("tensorflow.python.ops.ragged.ragged_string_ops:strings_split_v1"))
def _split(
    todays: Function,
    input: Any = None,
    sep: Any = None,
    maxsplit: int = -1,
    result_type: str = "SparseTensor",
    source: Any = None,
    name: Any = None,
) -> Any:
    if result_type == "RaggedTensor" and (input is None) != (source is None):
        return v2.strings.split(source if input is None else input, sep, maxsplit, name)
    return todays(input, sep, maxsplit, result_type, source, name)
