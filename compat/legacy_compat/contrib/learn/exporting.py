"""Export strategies, and the serving input functions that they take."""

from collections.abc import Callable
from typing import Any, NamedTuple

from legacy_compat.contrib.learn.model_fn import InputFnOps
from legacy_train import estimator as core
from legacy_train.runtime.calling import fn_args
from legacy_train.storage.exports import keep_newest


class ExportStrategy(NamedTuple):
    name: str
    export_fn: Callable[..., Any]
    strip_default_attrs: bool | None = None

    def export(self, estimator: Any, export_path: str, checkpoint_path: Any = None, eval_result: Any = None) -> Any:
        offered = {"checkpoint_path": checkpoint_path, "eval_result": eval_result}
        offered["strip_default_attrs"] = self.strip_default_attrs
        return self.export_fn(
            estimator, export_path, **{k: v for k, v in offered.items() if k in fn_args(self.export_fn)}
        )


def make_export_strategy(
    serving_input_fn: Callable[[], Any],
    default_output_alternative_key: str | None = None,
    assets_extra: Any = None,
    as_text: bool = False,
    exports_to_keep: int | None = 5,
    strip_default_attrs: bool | None = None,
) -> ExportStrategy:
    def export_fn(estimator: Any, export_dir_base: str, checkpoint_path: Any = None) -> bytes:
        options = {"assets_extra": assets_extra, "as_text": as_text, "checkpoint_path": checkpoint_path}
        if default_output_alternative_key is not None:
            if isinstance(estimator, core.Estimator):
                raise ValueError("default_output_alternative_key is for tf.contrib.learn estimators only.")
            options["default_output_alternative_key"] = default_output_alternative_key
        options["strip_default_attrs"] = bool(strip_default_attrs)
        path = estimator.export_savedmodel(export_dir_base, serving_input_fn, **options)
        keep_newest(export_dir_base, exports_to_keep)
        return path

    return ExportStrategy("Servo", export_fn, strip_default_attrs)


def build_parsing_serving_input_fn(
    feature_spec: Any, default_batch_size: int | None = None
) -> Callable[[], InputFnOps]:
    return _as_input_fn(core.export.build_parsing_serving_input_receiver_fn(feature_spec, default_batch_size))


def build_default_serving_input_fn(features: Any, default_batch_size: int | None = None) -> Callable[[], InputFnOps]:
    return _as_input_fn(core.export.build_raw_serving_input_receiver_fn(features, default_batch_size))


def _as_input_fn(receiver_fn: Callable[[], Any]) -> Callable[[], InputFnOps]:
    def input_fn() -> InputFnOps:
        receiver = receiver_fn()
        return InputFnOps(receiver.features, None, receiver.receiver_tensors)

    return input_fn
