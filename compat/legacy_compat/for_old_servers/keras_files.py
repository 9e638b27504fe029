"""Turns the configs in a Keras `.h5` file into those that 1.15's Keras reads."""

import inspect
import json
from typing import Any

import tf_keras

from legacy_compat.for_old_servers import known

_MODULES = (tf_keras.layers, tf_keras.initializers, tf_keras.optimizers.legacy, tf_keras.losses, tf_keras.metrics)
_MODELS = {"Functional": "Model", "Sequential": "Sequential", "Model": "Model"}
# Classes that were functions then -> the class that each made, and the settings that it gave.
_MADE_BY_FUNCTIONS: dict[str, tuple[str, dict[str, Any]]] = {
    "L1": ("L1L2", {"l2": 0.0}),
    "L2": ("L1L2", {"l1": 0.0}),
    **{
        name + kind: ("VarianceScaling", {"scale": scale, "mode": "fan_in", "distribution": distribution})
        for name, scale in (("He", 2.0), ("Lecun", 1.0))
        for kind, distribution in (("Normal", "truncated_normal"), ("Uniform", "uniform"))
    },
}
# Settings that only tf-keras's own bookkeeping reads.
_WITHOUT_EFFECT = ("is_legacy_optimizer", "fn", "autocast")


def _is_default(class_name: str, key: str, value: Any) -> bool:
    kind = next((getattr(module, class_name) for module in _MODULES if hasattr(module, class_name)), object)
    for base in kind.__mro__:
        parameter = inspect.signature(base.__init__).parameters.get(key)  # type: ignore[misc]
        if parameter and json.dumps(parameter.default, default=repr) == json.dumps(value):
            return True
    return not value


def _downgrade(value: Any, obstacles: set[str]) -> None:
    if isinstance(value, dict) and isinstance(value.get("config"), dict) and "class_name" in value:
        name = value["class_name"]
        config = value["config"]
        if name in _MODELS:
            value["class_name"] = _MODELS[name]
        elif name in _MADE_BY_FUNCTIONS:
            value["class_name"], settings = _MADE_BY_FUNCTIONS[name]
            config.update(settings)
        elif name in known.keras_configs():
            for key in config.keys() - known.keras_configs()[name]:
                if key in _WITHOUT_EFFECT or _is_default(name, key, config[key]):
                    del config[key]
                else:
                    obstacles.add(f"{name} with {key}")
        elif name in ("TFOpLambda", "SlicingOpLambda") or hasattr(tf_keras.layers, name):
            obstacles.add(name)
    for child in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        _downgrade(child, obstacles)


def downgrade(attributes: Any) -> set[str]:
    """Changes an open file's attributes in place. Returns what 1.15 still cannot load."""
    obstacles: set[str] = set()
    for name in {"model_config", "training_config"} & set(attributes):
        config = json.loads(attributes[name])
        _downgrade(config, obstacles)
        if name == "training_config":
            config.setdefault("sample_weight_mode", None)
        attributes[name] = json.dumps(config).encode("utf-8")
    return obstacles
