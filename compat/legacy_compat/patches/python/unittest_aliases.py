"""The names that Python 3.12 and 3.13 removed from `unittest`, such as `assertRaisesRegexp`."""

from typing import Any

_ALIASES = """assertEquals=assertEqual assertNotEquals=assertNotEqual assertAlmostEquals=assertAlmostEqual
    assertNotAlmostEquals=assertNotAlmostEqual assert_=assertTrue assertRaisesRegexp=assertRaisesRegex
    assertRegexpMatches=assertRegex assertNotRegexpMatches=assertNotRegex failUnless=assertTrue failIf=assertFalse
    failUnlessEqual=assertEqual failIfEqual=assertNotEqual failUnlessAlmostEqual=assertAlmostEqual
    failIfAlmostEqual=assertNotAlmostEqual failUnlessRaises=assertRaises assertItemsEqual=assertCountEqual"""


def _calling(name: str) -> Any:
    return lambda self, *args, **kwargs: getattr(self, name)(*args, **kwargs)


def _assert_dict_contains_subset(self: Any, subset: Any, dictionary: Any, msg: str | None = None) -> None:
    self.assertEqual(dict(subset), {key: dictionary[key] for key in subset if key in dictionary}, msg)


def apply(unittest: Any) -> None:
    def make_suite(testCaseClass: type, prefix: str = "test") -> Any:
        loader = unittest.TestLoader()
        loader.testMethodPrefix = prefix
        return loader.loadTestsFromTestCase(testCaseClass)

    methods = {old: _calling(new) for old, new in (word.split("=") for word in _ALIASES.split())}
    for name, method in {**methods, "assertDictContainsSubset": _assert_dict_contains_subset}.items():
        if not hasattr(unittest.TestCase, name):
            setattr(unittest.TestCase, name, method)
    vars(unittest).setdefault("makeSuite", make_suite)
