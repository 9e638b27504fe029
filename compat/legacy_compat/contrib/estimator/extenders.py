"""Estimators that add to another's outputs."""

from collections.abc import Mapping
from typing import Any

import tensorflow.compat.v1 as tf

from legacy_train.estimator import Estimator, EstimatorSpec, export
from legacy_train.estimator.extenders import with_model_fn


def forward_features(
    estimator: Estimator, keys: Any = None, sparse_default_values: Mapping[str, Any] | None = None
) -> Estimator:
    """An estimator whose predictions also hold the features named by `keys`, or all of them."""
    keys = [keys] if isinstance(keys, str) else keys
    if keys is not None and not (isinstance(keys, (list, tuple)) and all(isinstance(key, str) for key in keys)):
        raise TypeError(f"keys must be a feature's name or a list of names, not {keys!r}.")

    def dense(features: Mapping[str, Any], key: str) -> tf.Tensor:
        if key not in features:
            raise ValueError(f"There is no feature {key!r} to forward. The features are {list(features)}.")
        if not isinstance(features[key], tf.SparseTensor):
            return tf.convert_to_tensor(features[key])
        if key not in (sparse_default_values or {}):
            raise ValueError(f"The feature {key!r} is sparse, so it needs an entry in sparse_default_values.")
        return tf.sparse.to_dense(features[key], (sparse_default_values or {})[key])

    def model_fn(features: Any, labels: Any, mode: str, config: Any) -> EstimatorSpec:
        spec = estimator.model_fn(features, labels, mode, config)
        if not isinstance(spec.predictions, dict):
            raise ValueError("To forward features, the predictions must be a dict.")
        forwarded = {key: dense(features, key) for key in (features if keys is None else keys)}
        if forwarded.keys() & spec.predictions.keys():
            raise ValueError(
                f"There are predictions named {sorted(forwarded.keys() & spec.predictions.keys())} already."
            )
        outputs = spec.export_outputs and dict(spec.export_outputs)
        for name in "predict", "serving_default":
            if outputs and isinstance(outputs.get(name), export.PredictOutput):
                outputs[name] = export.PredictOutput({**outputs[name].outputs, **forwarded})
        return spec._replace(predictions={**spec.predictions, **forwarded}, export_outputs=outputs)

    return with_model_fn(estimator, model_fn)
