"""A masked loss is divided by the count of all entries, and not of the unmasked ones, as in 1.15."""

from types import SimpleNamespace
from typing import Any

from tf_keras.src.utils import losses_utils

from legacy_compat.mechanism.patch import Function, Patch

patch = Patch(tf=1)


@patch.wrap("tf_keras.src.utils.losses_utils:apply_valid_mask")
def _without_rescaling(todays: Function, losses: Any, sw: Any, mask: Any, reduction: Any) -> Any:
    return losses_utils.apply_mask(losses, sw, mask)


@patch.replace("tf_keras.src.{losses,metrics.base_metric}:losses_utils")
def _blind_to_masks(todays: Any) -> SimpleNamespace:
    """Only a model applied a tensor's mask. A loss or a metric that is called directly knew nothing of it."""
    return SimpleNamespace(**{**vars(todays), "get_mask": lambda tensor: None})
