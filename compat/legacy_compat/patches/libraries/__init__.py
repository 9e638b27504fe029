"""What the other libraries of an old project have dropped."""

AT_ONCE = ("old_protobuf",)
ON_IMPORT = {
    "h5py_text": ("h5py",),
    "pillow_aliases": ("PIL.Image",),
    "yaml_load": ("yaml",),
}
WITH_TENSORFLOW = {"gast_literals": (1,)}
