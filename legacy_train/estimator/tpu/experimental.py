"""`tf.estimator.tpu.experimental`."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from legacy_train._types import FeatureColumn, Function, Opaque

__all__ = ["EmbeddingConfigSpec"]


class EmbeddingConfigSpec(NamedTuple):
    """How a TPU holds embeddings. Without a TPU, the columns are ordinary embedding columns."""

    feature_columns: Iterable[FeatureColumn] | None = None
    optimization_parameters: Opaque | None = None
    clipping_limit: Opaque | None = None
    pipeline_execution_with_tensor_core: bool = False
    experimental_gradient_multiplier_fn: Function | None = None
    feature_to_config_dict: Opaque | None = None
    table_to_config_dict: Opaque | None = None
    partition_strategy: str = "div"
    profile_data_directory: str | None = None

    @property
    def tensor_core_feature_columns(self) -> list[Any]:
        """The columns that are not looked up on the TPU's embedding cores."""
        devices = [(column, getattr(column, "_embedding_lookup_device", None)) for column in self.feature_columns or ()]
        return [column for column, device in devices if getattr(device, "name", None) == "TPU_TENSOR_CORE"]
