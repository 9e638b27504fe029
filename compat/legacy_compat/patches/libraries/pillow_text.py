"""`font.getsize` and `draw.textsize`, which Pillow 10 removed. A size included the offset from the origin."""

from typing import Any


def _getsize(self: Any, text: Any, *args: Any, **kwargs: Any) -> tuple[int, int]:
    left, _, right, bottom = self.getbbox(text, "", *args, **kwargs) if args else self.getbbox(text, **kwargs)
    return right - min(left, 0), bottom


def _getoffset(self: Any, text: Any) -> tuple[int, int]:
    return self.getbbox(text)[:2]


def _getsize_multiline(self: Any, text: Any, direction: Any = None, spacing: int = 4, **kwargs: Any) -> tuple[int, int]:
    lines = text.splitlines() or [text]
    width = max(_getsize(self, line, direction=direction, **kwargs)[0] for line in lines)
    return width, len(lines) * (_getsize(self, "A", **kwargs)[1] + spacing) - spacing


def _textsize(self: Any, text: Any, font: Any = None, spacing: int = 4, **kwargs: Any) -> tuple[int, int]:
    font = font or self.getfont()
    if len(text.splitlines()) > 1:
        return _getsize_multiline(font, text, spacing=spacing, **kwargs)
    return _getsize(font, text, **kwargs)


_OF_FONTS = {"getsize": _getsize, "getoffset": _getoffset, "getsize_multiline": _getsize_multiline}
_METHODS: dict[str, dict[str, Any]] = {
    **dict.fromkeys(("FreeTypeFont", "ImageFont", "TransposedFont"), _OF_FONTS),
    "ImageDraw": {"textsize": _textsize, "multiline_textsize": _textsize},
}


def apply(module: Any) -> None:
    for class_name, methods in _METHODS.items():
        owner = vars(module).get(class_name)
        for name, method in methods.items():
            if isinstance(owner, type) and not hasattr(owner, name):
                setattr(owner, name, method)
