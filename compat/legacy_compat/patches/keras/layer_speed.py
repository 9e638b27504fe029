"""tf-keras assigns `__bases__` up a class's whole ancestry each time it makes a layer, even when nothing changes.

Each assignment rebuilds the method tables of hundreds of subclasses, a tenth of the time that a model takes to build.
"""


def apply() -> None:
    from tf_keras.src.utils import version_utils

    swap_class = version_utils.swap_class

    def swap_if_needed(cls: type, v2_cls: type, v1_cls: type, use_v2: bool) -> type:
        needs_swap = cls in (v2_cls, v1_cls) or issubclass(cls, v1_cls if use_v2 else v2_cls)
        # The v1 classes derive from the v2 ones, so in v1 mode a class that has both is already as it should be.
        if needs_swap and not use_v2 and cls not in (v2_cls, v1_cls) and _is_v1_throughout(cls, v2_cls, v1_cls):
            needs_swap = False
        return swap_class(cls, v2_cls, v1_cls, use_v2) if needs_swap else cls

    version_utils.swap_class = swap_if_needed


def _is_v1_throughout(cls: type, v2_cls: type, v1_cls: type) -> bool:
    return not any(v2_cls in ancestor.__bases__ for ancestor in cls.__mro__ if ancestor is not v1_cls)
