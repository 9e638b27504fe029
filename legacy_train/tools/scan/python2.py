"""Names that only Python 2 had, and what took their place."""


def _pairs(text: str) -> dict[str, str]:
    return dict(word.split("=") for word in text.split())


BUILTINS = _pairs(
    """xrange=range unicode=str basestring=str long=int unichr=chr raw_input=input reduce=functools.reduce
    reload=importlib.reload execfile=runpy.run_path"""
)
MODULES = _pairs(
    """cPickle=pickle cStringIO=io StringIO=io urllib2=urllib.request urlparse=urllib.parse Queue=queue
    ConfigParser=configparser __builtin__=builtins httplib=http.client commands=subprocess Tkinter=tkinter
    SocketServer=socketserver HTMLParser=html.parser copy_reg=copyreg itertools.izip=zip itertools.imap=map
    itertools.ifilter=filter itertools.izip_longest=itertools.zip_longest sys.maxint=sys.maxsize
    sys.setdefaultencoding=PYTHONUTF8 urllib.urlretrieve=urllib.request.urlretrieve
    urllib.urlopen=urllib.request.urlopen string.maketrans=str.maketrans"""
)
# By their number of arguments, which tells `d.iteritems()` from `six.iteritems(d)`.
METHODS = {"iteritems": 0, "itervalues": 0, "iterkeys": 0, "has_key": 1}


def advice(name: str) -> str:
    new = BUILTINS.get(name) or MODULES.get(name) or ("in" if name == "has_key" else f"{name.removeprefix('iter')}()")
    return f"Only Python 2 had it. Use `{new}`."
