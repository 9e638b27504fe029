"""Settings and calls that matplotlib 3 removed: a list as LaTeX's preamble, seaborn's styles, `gca(projection=)`."""

from collections.abc import Callable
from typing import Any

from legacy_compat import callers


def _accept_lists(matplotlib: Any) -> None:
    validators = matplotlib.RcParams.validate
    for key in "pgf.preamble", "text.latex.preamble":
        validators[key] = lambda value, check=validators[key]: check(
            "\n".join(value) if isinstance(value, list | tuple) else value
        )


def _use(todays: Callable[..., Any], /, *args: Any, warn: bool = False, **kwargs: Any) -> Any:
    """`warn` was about switching too late, which now works."""
    return todays(*args, **kwargs)


def _use_style(todays: Callable[..., Any], /, style: Any) -> Any:
    def renamed(name: Any) -> Any:
        is_old = isinstance(name, str) and name.startswith("seaborn") and "v0_8" not in name and "." not in name
        return name.replace("seaborn", "seaborn-v0_8") if is_old else name

    return todays([renamed(name) for name in style] if isinstance(style, list) else renamed(style))


def _gca(todays: Callable[..., Any], /, figure: Any, **kwargs: Any) -> Any:
    if not kwargs or (figure.axes and todays(figure).name == kwargs.get("projection")):
        return todays(figure)
    return figure.add_subplot(**kwargs)


def _restore_canvas(backend: Any) -> None:
    def tostring_rgb(self: Any) -> bytes:
        import numpy as np

        return np.asarray(self.buffer_rgba())[..., :3].tobytes()

    canvas = backend.FigureCanvasAgg
    if not hasattr(canvas, "tostring_rgb"):
        canvas.tostring_rgb = tostring_rgb
    canvas.set_window_title = lambda self, title: self.manager and self.manager.set_window_title(title)


def apply(module: Any) -> None:
    if module.__name__ == "matplotlib":
        _accept_lists(module)
        callers.adapt(module, "use", _use)
    elif module.__name__ == "matplotlib.style":
        callers.adapt(module, "use", _use_style)
    elif module.__name__ == "matplotlib.figure":
        callers.adapt_method(module.Figure, "gca", _gca)
    else:
        _restore_canvas(module)
