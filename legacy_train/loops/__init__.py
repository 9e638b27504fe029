"""Ready-made loops: Keras models under the schedule, adversarial training, and predictions."""

import lazy_loader

# __init__.pyi lists the names. Each is imported on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
