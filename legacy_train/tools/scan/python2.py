"""The signs that a project was written for Python 2 or 3.6, and the option of `run` that each calls for."""

import ast

from legacy_compat.old_python import stdlib

BUILTINS = {"xrange", "unicode", "basestring", "long", "unichr", "raw_input", "reduce", "reload", "execfile"}
_MEMBERS = """itertools.izip itertools.imap itertools.ifilter itertools.izip_longest sys.maxint sys.setdefaultencoding
    urllib.urlretrieve urllib.urlopen string.maketrans"""
MODULES = {*stdlib.MODULES, *_MEMBERS.split()}
# By their number of arguments, which tells `d.iteritems()` from `six.iteritems(d)`.
METHODS = {"iteritems": 0, "itervalues": 0, "iterkeys": 0, "has_key": 1}

NEEDS_2 = "Only Python 2 had it. It works under `run --python 2`."
NEEDS_3_6 = "Python has changed it since 3.6. It works under `run --python 3.6`, and under `--python 2`."


def changed_call(function: str, call: ast.Call) -> str | None:
    """Names a call that means something else after Python 3.6, going by its literal arguments."""
    first, second, *_ = *(getattr(argument, "value", None) for argument in call.args), None, None
    if function == "open" and second in ("U", "rU", "Ur"):
        return "open with mode 'U'"
    is_of_re = getattr(getattr(call.func, "value", None), "id", "") == "re"
    if function == "split" and is_of_re and first in (r"(\W+)?", r"\W*", r"\s*", r"(\W*)"):
        return "re.split at empty matches"
    return None
