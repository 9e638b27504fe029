"""Makes both releases draw the same random numbers, and read their input in the same order."""

import random
import re
from typing import Any

import numpy as np

from . import patching

RANDOM_OP = re.compile(
    r"Random(Uniform|StandardNormal|Shuffle$|Gamma$|Poisson|Crop)|TruncatedNormal|Multinomial|CandidateSampler"
    r"|Fractional(Max|Avg)Pool$|SampleDistorted"
)
_GRAPH_SEED = 20151109


def install(tf: Any) -> None:
    """An op with seeds of its own gives the same numbers on every release. Seeds derived from a graph's do not."""
    random.seed(0)
    np.random.seed(0)
    from tensorflow.python.framework import op_def_library

    owner = getattr(op_def_library, "OpDefLibrary", op_def_library)
    position = int(owner is not op_def_library)

    def seeded(original: Any, *args: Any, **attributes: Any) -> Any:
        if "seed2" in attributes and RANDOM_OP.search(args[position]):
            graph = tf.get_default_graph()
            # The releases differ in how they initialise, and a replay sets the variables anyway.
            if "Initializer" not in graph.get_name_scope():
                earlier = graph.get_collection_ref(("probe", args[position]))
                earlier.append(None)
                attributes.update(seed=_GRAPH_SEED, seed2=len(earlier))
        return original(*args, **attributes)

    patching.around(owner, "_apply_op_helper", seeded)
    patching.around(tf.data.Dataset.__mro__[1], "shuffle", _unshuffled)


def _unshuffled(original: Any, dataset: Any, *args: Any, **kwargs: Any) -> Any:
    """The releases shuffle differently even with a seed. In their own order, the batches can be compared."""
    return original(dataset, 1)
