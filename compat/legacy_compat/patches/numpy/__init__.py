"""What NumPy has dropped. Its removed names are in `moves/libraries.py`."""

ON_IMPORT = {
    "aliases": ("numpy",),
    "arguments": ("numpy",),
    "array_methods": ("numpy",),
    "pickled_arrays": ("numpy",),
    "scalars": ("numpy",),
}
WITH_TENSORFLOW = {"tensor_lists": (1,)}
