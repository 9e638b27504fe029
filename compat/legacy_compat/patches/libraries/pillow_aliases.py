"""The resampling filters' old names, which Pillow 10 removed. Image pipelines use them as default arguments."""

from typing import Any


def apply(image: Any) -> None:
    for old, new in ("ANTIALIAS", "LANCZOS"), ("CUBIC", "BICUBIC"), ("LINEAR", "BILINEAR"):
        vars(image).setdefault(old, getattr(image, new))
