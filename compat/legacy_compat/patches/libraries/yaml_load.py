"""`yaml.load(stream)` without a loader, which PyYAML 6 refuses.

The old default could run code named in the file. This one reads plain data and tuples, and nothing else.
"""

import functools
from typing import Any


def apply(yaml: Any) -> None:
    if not hasattr(yaml, "SafeLoader"):
        return  # A project's own module of that name.

    class PlainDataLoader(yaml.SafeLoader):
        def construct_object(self, node: Any, deep: bool = False) -> Any:
            if node.tag == "tag:yaml.org,2002:python/tuple":
                return tuple(self.construct_sequence(node, deep=True))
            if node.tag == "tag:yaml.org,2002:python/unicode":
                return self.construct_scalar(node)
            return super().construct_object(node, deep)

    def with_default(load: Any) -> Any:
        @functools.wraps(load)
        def lenient(stream: Any, Loader: Any = None) -> Any:
            return load(stream, Loader or PlainDataLoader)

        return lenient

    yaml.load, yaml.load_all = with_default(yaml.load), with_default(yaml.load_all)
