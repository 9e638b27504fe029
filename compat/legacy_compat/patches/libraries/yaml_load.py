"""`yaml.load(stream)` without a loader, which PyYAML 6 refuses.

The old default could run code named in the file. This one reads plain data and tuples, and the tags and patterns that
the program has registered, and nothing else.
"""

import functools
from typing import Any

_PYTHON_TAG = "tag:yaml.org,2002:python/"
_PLAIN_PYTHON_TAGS = (
    "none",
    "bool",
    "str",
    "unicode",
    "bytes",
    "int",
    "long",
    "float",
    "complex",
    "list",
    "tuple",
    "dict",
)


def _registered(yaml: Any, registry: str, stock: dict[Any, Any]) -> dict[Any, Any]:
    """`yaml.add_constructor` writes to `yaml.Loader`. Only what it did not come with is safe to take."""
    return {tag: make for tag, make in getattr(yaml.Loader, registry).items() if stock.get(tag) is not make}


def apply(yaml: Any) -> None:
    if not hasattr(yaml, "SafeLoader"):
        return  # A project's own module of that name.
    stock = yaml.constructor.UnsafeConstructor

    def plain_data_loader() -> type:
        plain = {_PYTHON_TAG + name: stock.yaml_constructors[_PYTHON_TAG + name] for name in _PLAIN_PYTHON_TAGS}
        registries = {
            "yaml_constructors": {
                **yaml.SafeLoader.yaml_constructors,
                **plain,
                **_registered(yaml, "yaml_constructors", stock.yaml_constructors),
            },
            "yaml_multi_constructors": _registered(yaml, "yaml_multi_constructors", stock.yaml_multi_constructors),
            "yaml_implicit_resolvers": yaml.Loader.yaml_implicit_resolvers,
            "yaml_path_resolvers": yaml.Loader.yaml_path_resolvers,
        }
        return type("PlainDataLoader", (yaml.SafeLoader,), registries)

    def with_default(load: Any) -> Any:
        @functools.wraps(load)
        def lenient(stream: Any, Loader: Any = None) -> Any:
            return load(stream, Loader or plain_data_loader())

        return lenient

    yaml.load = with_default(yaml.load)
    yaml.load_all = with_default(yaml.load_all)
