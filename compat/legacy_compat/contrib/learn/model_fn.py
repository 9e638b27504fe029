"""What a `tf.contrib.learn` model function returns, and how that becomes an `EstimatorSpec`."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import tensorflow.compat.v1 as tf

from legacy_train.estimator import EstimatorSpec, export
from legacy_train.runtime.calling import fn_args


class ModeKeys:
    TRAIN = "train"
    EVAL = "eval"
    INFER = "infer"

    @classmethod
    def validate(cls, key: str) -> None:
        if key not in (cls.TRAIN, cls.EVAL, cls.INFER):
            raise ValueError(f"There is no mode {key!r}.")


class PredictionKey:
    CLASSES = "classes"
    PROBABILITIES = "probabilities"
    LOGITS = "logits"
    LOGISTIC = "logistic"
    SCORES = "scores"
    TOP_K = "top_k"
    GENERIC = "output"


class MetricKey:
    LOSS = "loss"
    ACCURACY = "accuracy"
    ACCURACY_BASELINE = "accuracy/baseline_label_mean"
    ACCURACY_MEAN = "accuracy/threshold_%f_mean"
    PRECISION_MEAN = "precision/positive_threshold_%f_mean"
    RECALL_MEAN = "recall/positive_threshold_%f_mean"
    AUC = "auc"
    AUC_PR = "auc_precision_recall"
    LABEL_MEAN = "labels/actual_label_mean"
    PREDICTION_MEAN = "labels/prediction_mean"
    CLASS_AUC = f"{AUC}/class%d"
    CLASS_AUC_PR = f"{AUC_PR}/class%d"
    CLASS_LABEL_MEAN = f"{LABEL_MEAN}/class%d"
    CLASS_PREDICTION_MEAN = f"{PREDICTION_MEAN}/class%d"
    CLASS_LOGITS_MEAN = "labels/logits_mean/class%d"
    CLASS_PROBABILITY_MEAN = "labels/probability_mean/class%d"


class ProblemType:
    UNSPECIFIED = 0
    CLASSIFICATION = 1
    LINEAR_REGRESSION = 2
    LOGISTIC_REGRESSION = 3


class InputFnOps(NamedTuple):
    features: Any
    labels: Any
    default_inputs: Any


class _Alternative(export.ExportOutput):
    """The signature that a kind of problem gets: classify or regress if there is one string input, else predict."""

    def __init__(self, problem_type: int, tensors: Mapping[str, tf.Tensor]) -> None:
        self._problem_type, self._tensors = problem_type, dict(tensors)

    def as_signature_def(self, receiver_tensors: Mapping[str, tf.Tensor]) -> Any:
        output, tensors = export.PredictOutput(self._tensors), self._tensors
        if [tensor.dtype for tensor in receiver_tensors.values()] == [tf.string]:
            classes, scores = tensors.get("classes"), tensors.get("scores", tensors.get("probabilities"))
            classes = classes if classes is not None and classes.dtype == tf.string else None
            classifies = self._problem_type in (ProblemType.CLASSIFICATION, ProblemType.LOGISTIC_REGRESSION)
            if classifies and (classes is not None or scores is not None):
                output = export.ClassificationOutput(scores, classes)
            elif self._problem_type == ProblemType.LINEAR_REGRESSION and len(tensors) == 1:
                output = export.RegressionOutput(*tensors.values())
        return output.as_signature_def(receiver_tensors)


def _output_for(problem_type: int, tensors: Mapping[str, tf.Tensor]) -> Any:
    scores, classes = tensors.get("scores", tensors.get("probabilities")), tensors.get("classes")
    if problem_type == ProblemType.LINEAR_REGRESSION:
        return export.RegressionOutput(scores)
    if problem_type == ProblemType.UNSPECIFIED:
        return export.PredictOutput(dict(tensors))
    return export.ClassificationOutput(scores, classes if classes is not None and classes.dtype == tf.string else None)


class PlainLoss(tuple[Any, Any]):
    """The metric "loss" where that is the mean of the training loss, which the core reports anyway."""


def _scalar(loss: Any) -> tf.Tensor:
    loss = tf.convert_to_tensor(loss)
    if loss.shape.num_elements() not in (None, 1):
        raise ValueError(f"The loss must be one number, but its shape is {loss.shape}.")
    return loss if loss.shape.rank == 0 else tf.reshape(loss, [])


class _Fields(NamedTuple):
    predictions: Any
    loss: Any
    train_op: Any
    eval_metric_ops: Any
    output_alternatives: Any
    training_chief_hooks: Any
    training_hooks: Any
    scaffold: Any
    mode: Any


class ModelFnOps(_Fields):
    """The ops of a model for one mode."""

    def __new__(
        cls,
        mode: str,
        predictions: Any = None,
        loss: Any = None,
        train_op: Any = None,
        eval_metric_ops: Any = None,
        output_alternatives: Any = None,
        training_chief_hooks: Any = None,
        training_hooks: Any = None,
        scaffold: Any = None,
    ) -> "ModelFnOps":
        ModeKeys.validate(mode)
        needs = {"train_op": (train_op, ["train"]), "loss": (loss, ["train", "eval"])}
        for name, (value, modes) in {**needs, "predictions": (predictions, ["eval", "infer"])}.items():
            if value is None and mode in modes:
                raise ValueError(f"Missing {name}: ModelFnOps for mode {mode!r} need it.")
        if isinstance(predictions, dict):
            predictions = {key: tf.convert_to_tensor_or_sparse_tensor(value) for key, value in predictions.items()}
        elif predictions is not None:
            predictions = tf.convert_to_tensor_or_sparse_tensor(predictions)
        results = predictions, None if loss is None else _scalar(loss), train_op, eval_metric_ops or {}
        hooks = list(training_chief_hooks or ()), list(training_hooks or ())
        return super().__new__(cls, *results, output_alternatives, *hooks, scaffold, mode)

    def alternatives(self, default_key: str | None = None) -> tuple[Mapping[Any, Any], Any]:
        """Each output alternative, as a problem type and tensors, and the key of the default one."""
        named = self.predictions if isinstance(self.predictions, dict) else {PredictionKey.GENERIC: self.predictions}
        found = self.output_alternatives or {"default_output_alternative": (ProblemType.UNSPECIFIED, named)}
        if default_key not in found and (default_key or len(found) > 1):
            raise ValueError(f"The default output alternative must be one of {list(found)}, not {default_key!r}.")
        return found, default_key or next(iter(found))

    def estimator_spec(self, default_serving_output_alternative_key: str | None = None) -> Any:
        """The same ops for a `tf.estimator.Estimator`, with an export output for each output alternative."""
        if not self.output_alternatives:
            return self._spec(None)
        found, default = self.alternatives(default_serving_output_alternative_key)
        outputs = {key: _output_for(*alternative) for key, alternative in found.items()}
        return self._spec({**{key: outputs[key] for key in outputs if key}, "serving_default": outputs[default]})

    def _learn_spec(self, default_key: str | None) -> Any:
        """As `estimator_spec`, with the signatures that an Estimator of `tf.contrib.learn` exports."""
        if self.mode != ModeKeys.INFER:
            return self._spec(None)
        found, default = self.alternatives(default_key)
        outputs = {f"default_input_alternative:{key}": _Alternative(*value) for key, value in found.items()}
        return self._spec({**outputs, "serving_default": outputs[f"default_input_alternative:{default}"]})

    def _spec(self, outputs: Any) -> Any:
        metrics = {name: tuple(pair) for name, pair in self.eval_metric_ops.items() if name != "loss"}
        hooks = self.training_chief_hooks, self.training_hooks
        return EstimatorSpec(
            self.mode, self.predictions, self.loss, self.train_op, metrics, outputs, *hooks, self.scaffold
        )


def _picked(values: Any, key: str | None, what: str) -> Any:
    if key is None and isinstance(values, dict) and len(values) != 1:
        raise ValueError(f"The {what}s are a dict of {list(values)}, so the MetricSpec needs a {what}_key.")
    if key is None:
        return next(iter(values.values())) if isinstance(values, dict) else values
    if not isinstance(values, dict):
        raise ValueError(f"The MetricSpec has a {what}_key, but the {what}s are not a dict.")
    if key not in values:
        raise KeyError(f"There is no {what} {key!r}, only {list(values)}.")
    return values[key]


class MetricSpec:
    """Connects a metric function to the predictions, labels and weights that it measures."""

    _ARGUMENTS = {
        "predictions": ("predictions", "prediction", "logits", "logit"),
        "labels": ("labels", "label", "targets", "target"),
        "weights": ("weights", "weight"),
    }

    def __init__(
        self,
        metric_fn: Callable[..., Any],
        prediction_key: str | None = None,
        label_key: str | None = None,
        weight_key: str | None = None,
    ) -> None:
        self.metric_fn, self.prediction_key = metric_fn, prediction_key
        self.label_key, self.weight_key = label_key, weight_key
        for role, key in ("labels", label_key), ("weights", weight_key):
            if self._argument_for(role) is None and key is not None:
                raise ValueError(f"The MetricSpec has a {role[:-1]}_key, but its metric_fn takes no {role}.")
        self._argument_for("predictions")

    def __str__(self) -> str:
        function = getattr(self.metric_fn, "func", self.metric_fn)
        keys = ", ".join(f"{key}={getattr(self, key)}" for key in ("prediction_key", "label_key", "weight_key"))
        return f"MetricSpec(metric_fn={getattr(function, '__name__', function)}, {keys})"

    def _argument_for(self, role: str) -> str | None:
        named = [name for name in fn_args(self.metric_fn) if name in self._ARGUMENTS[role]]
        if len(named) > 1:
            raise ValueError(f"metric_fn must have one argument for the {role}, but has {named}.")
        return named[0] if named else None

    def create_metric_ops(self, inputs: Any, labels: Any, predictions: Any) -> Any:
        labels_name, predictions_name, weights_name = map(self._argument_for, ("labels", "predictions", "weights"))
        predicted = _picked(predictions, self.prediction_key, "prediction")
        labels = _picked(labels, self.label_key, "label") if labels_name else None
        named = {weights_name: inputs[self.weight_key]} if weights_name and self.weight_key else {}
        if labels_name and predictions_name:
            return self.metric_fn(**{labels_name: labels, predictions_name: predicted}, **named)
        if predictions_name:
            return self.metric_fn(**{predictions_name: predicted}, **named)
        # Predictions under another name are the first argument that is not the labels.
        if labels_name and fn_args(self.metric_fn)[0] == labels_name:
            return self.metric_fn(labels, predicted, **named)
        return self.metric_fn(predicted, **({labels_name: labels} if labels_name else {}), **named)
