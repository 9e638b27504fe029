"""Before 1.7 a generated op outside the API had a leading underscore, as in `gen_nn_ops._max_pool_grad`."""

import sys


def apply() -> None:
    generated = [module for name, module in sys.modules.items() if name.startswith("tensorflow.python.ops.gen_")]
    for namespace in map(vars, generated):
        ops = [name.removesuffix("_eager_fallback") for name in namespace if name.endswith("_eager_fallback")]
        for name in namespace.keys() & ops:
            namespace.setdefault(f"_{name}", namespace[name])
