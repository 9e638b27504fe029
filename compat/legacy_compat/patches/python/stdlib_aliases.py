"""Second names that the standard library dropped in Python 3.8 to 3.12, such as `collections.Sequence`."""

import importlib
from types import ModuleType

_ABSTRACT_CLASSES = """Awaitable Coroutine AsyncIterable AsyncIterator AsyncGenerator Hashable Iterable Iterator
    Generator Reversible Sized Container Callable Collection Set MutableSet Mapping MutableMapping MappingView
    KeysView ItemsView ValuesView Sequence MutableSequence"""
# Module -> the module that has the objects now, and old name -> present name.
_ALIASES = {
    "base64": ("base64", {"encodestring": "encodebytes", "decodestring": "decodebytes"}),
    "collections": ("collections.abc", {name: name for name in _ABSTRACT_CLASSES.split()}),
    "configparser": ("configparser", {"SafeConfigParser": "ConfigParser"}),
    "fractions": ("math", {"gcd": "gcd"}),
    "time": ("time", {"clock": "process_time"}),
}


def apply(module: ModuleType) -> None:
    home, aliases = _ALIASES[module.__name__]
    source = importlib.import_module(home)
    for old, new in aliases.items():
        vars(module).setdefault(old, getattr(source, new))
