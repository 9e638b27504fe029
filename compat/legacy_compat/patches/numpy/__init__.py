"""What NumPy has dropped."""

ON_IMPORT = {"aliases": ("numpy",)}
WITH_TENSORFLOW = {"tensor_lists": (1,)}
