"""The signs that a project was written for Python 2 or 3.6, and the option of `run` that each calls for."""

from legacy_compat.old_python import stdlib

BUILTINS = {"xrange", "unicode", "basestring", "long", "unichr", "raw_input", "reduce", "reload", "execfile"}
_MEMBERS = """itertools.izip itertools.imap itertools.ifilter itertools.izip_longest sys.maxint sys.setdefaultencoding
    urllib.urlretrieve urllib.urlopen string.maketrans"""
MODULES = {*stdlib.MODULES, *_MEMBERS.split()}
# By their number of arguments, which tells `d.iteritems()` from `six.iteritems(d)`.
METHODS = {"iteritems": 0, "itervalues": 0, "iterkeys": 0, "has_key": 1}

NEEDS_2 = "Only Python 2 had it. It works under `run --python 2`."
NEEDS_3_6 = "Python 3.7 changed it. It works under `run --python 3.6`, and under `--python 2`."
