"""Tells an optimizer's state from a model's weights, by name."""

import re

_SLOT_NAMES = "Adam|AdamW|Adamax|Nadam|Adagrad|AdagradDA|Adadelta|Ftrl|Momentum|RMSProp|ProximalAdagrad|adam_m|adam_v"
_OPTIMIZER_STATE = re.compile(
    rf"^(OptimizeLoss|training(_\d+)?|optimizer)/|(^|/)beta\d_power(_\d+)?$|/({_SLOT_NAMES})(_\d+)?$|/\.OPTIMIZER_SLOT/"
)


def is_optimizer_state(name: str, all_names: set[str]) -> bool:
    """A slot is named after its variable. So is a moving average, which is a weight that people serve."""
    is_under_variable = name.rpartition("/")[0] in all_names and not name.endswith("ExponentialMovingAverage")
    return is_under_variable or bool(_OPTIMIZER_STATE.search(name))
