"""The functions that write and read weights in an HDF5 group take a list of layers, as they did before 2.6."""

from types import SimpleNamespace
from typing import Any

from legacy_compat.mechanism.patch import Function, Patch

patch = Patch()
_FUNCTIONS = "save_weights_to_hdf5_group,load_weights_from_hdf5_group,load_weights_from_hdf5_group_by_name"


@patch.wrap(f"tf_keras.src.saving.legacy.hdf5_format:{{{_FUNCTIONS}}}")
def _taking_layers(
    todays: Function, /, f: Any, model: Any = None, *args: Any, layers: Any = None, **kwargs: Any
) -> Any:
    holder = model if layers is None else layers
    if not hasattr(holder, "layers"):
        listed = list(holder)
        holder = SimpleNamespace(
            layers=listed, _flatten_layers=lambda: listed, _trainable_weights=[], _non_trainable_weights=[]
        )
    return todays(f, holder, *args, **kwargs)
