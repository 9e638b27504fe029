"""`model.to_yaml()` and `model_from_yaml`, which Keras 2.6 removed because the file could run code. Here it cannot."""

import json
from typing import Any

import tensorflow as tf
from tf_keras import models
from tf_keras.src import models as source_models
from tf_keras.src.engine import training
from tf_keras.src.saving.legacy import model_config


def _to_yaml(self: Any, **kwargs: Any) -> str:
    import yaml

    return yaml.safe_dump(json.loads(self.to_json()), **kwargs)


def _refuse_bytecode(config: Any) -> None:
    if isinstance(config, dict):
        if "lambda" in (config.get("function_type"), config.get("output_shape_type")):
            raise ValueError(
                f"The Lambda layer {config.get('name')!r} is stored as bytecode, which model_from_yaml does not run. "
                "Build the model in code, and then call load_weights."
            )
        config = list(config.values())
    for item in config if isinstance(config, list | tuple) else ():
        _refuse_bytecode(item)


def model_from_yaml(yaml_string: Any, custom_objects: Any = None) -> Any:
    """Builds, uncompiled, the model that `to_yaml` described here or on an old release."""
    import yaml

    config = yaml.load(yaml_string)  # The layer's default loader reads plain data only.
    _refuse_bytecode(config)
    return model_config.model_from_json(json.dumps(config), custom_objects)


def apply() -> None:
    training.Model.to_yaml = _to_yaml
    for module in models, source_models, model_config, tf.compat.v1.keras.models, tf.compat.v2.keras.models:
        module.model_from_yaml = model_from_yaml
