"""`array.tostring()`, `ptp()`, `itemset()` and `newbyteorder()`, which NumPy 2 removed."""

from typing import Any

from legacy_compat import builtin_types


def apply(np: Any) -> None:
    def ptp(self: Any, *args: Any, **kwargs: Any) -> Any:
        return np.ptp(self, *args, **kwargs)

    def itemset(self: Any, *args: Any) -> None:
        *index, value = args
        position = index[0] if len(index) == 1 else tuple(index)
        if isinstance(position, tuple):
            self[position or ...] = value
        else:
            self.flat[position] = value

    def newbyteorder(self: Any, new_order: str = "S") -> Any:
        return self.view(self.dtype.newbyteorder(new_order))

    methods = {"tostring": np.ndarray.tobytes, "ptp": ptp, "itemset": itemset, "newbyteorder": newbyteorder}
    sample = np.zeros(1)
    builtin_types.add_members(np.ndarray, {name: new for name, new in methods.items() if not hasattr(sample, name)})
