"""What Python and its standard library have dropped."""

AT_ONCE = ("crash_advice", "removed_modules")
ON_IMPORT = {
    "getargspec": ("inspect",),
    "random_arguments": ("random",),
    "stdlib_aliases": ("base64", "collections", "fractions", "threading", "time"),
    "unittest_aliases": ("unittest",),
}
