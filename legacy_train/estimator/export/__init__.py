"""Serving input receivers and export outputs."""

from legacy_train._tf.exports import export_output as _outputs
from legacy_train.estimator.export.receivers import (
    ServingInputReceiver,
    TensorServingInputReceiver,
    build_parsing_serving_input_receiver_fn,
    build_raw_serving_input_receiver_fn,
)

ClassificationOutput = _outputs.ClassificationOutput
EvalOutput = _outputs.EvalOutput
ExportOutput = _outputs.ExportOutput
PredictOutput = _outputs.PredictOutput
RegressionOutput = _outputs.RegressionOutput

__all__ = [
    "ClassificationOutput",
    "EvalOutput",
    "ExportOutput",
    "PredictOutput",
    "RegressionOutput",
    "ServingInputReceiver",
    "TensorServingInputReceiver",
    "build_parsing_serving_input_receiver_fn",
    "build_raw_serving_input_receiver_fn",
]
