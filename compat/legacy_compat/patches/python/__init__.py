"""What Python and its standard library have dropped."""

AT_ONCE = ("crash_advice", "removed_modules")
ON_IMPORT = {
    "getargspec": ("inspect",),
    "old_arguments": ("json", "re"),
    "random_arguments": ("random",),
    "removed_methods": ("array", "configparser", "html.parser", "threading", "xml.etree.ElementTree"),
    "stdlib_aliases": ("base64", "collections", "configparser", "fractions", "time"),
    "unittest_aliases": ("unittest",),
}
