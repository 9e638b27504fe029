"""What the other libraries of an old project have dropped."""

AT_ONCE = ("moved_names", "old_protobuf")
ON_IMPORT = {
    "float_images": ("imageio", "skimage.io"),
    "h5py_datasets": ("h5py",),
    "h5py_text": ("h5py",),
    "matplotlib_settings": ("matplotlib", "matplotlib.backends.backend_agg", "matplotlib.figure", "matplotlib.style"),
    "old_calls": (
        *("librosa", "librosa.core", "librosa.effects", "librosa.feature", "librosa.filters", "librosa.util"),
        *("matplotlib.axes", "matplotlib.pyplot"),
        *("sklearn.manifold", "sklearn.metrics", "sklearn.model_selection", "sklearn.preprocessing"),
        "sklearn.utils.class_weight",
    ),
    "pandas_methods": ("pandas",),
    "pillow_boxes": ("PIL.ImageDraw",),
    "pillow_resize": ("PIL.Image",),
    "pillow_text": ("PIL.ImageDraw", "PIL.ImageFont"),
    "skimage_calls": tuple(
        f"skimage.{name}" for name in ["color", "feature", "filters", "metrics", "segmentation", "transform"]
    ),
    "sparse_matrices": ("scipy.sparse",),
    "tensorflow_datasets": ("tensorflow_datasets.core.tf_compat", "tensorflow_datasets.core.utils.lazy_imports_utils"),
    "yaml_load": ("yaml",),
}
WITH_TENSORFLOW = {"gast_literals": (1,)}
