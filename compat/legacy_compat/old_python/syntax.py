"""Python 2's syntax, rewritten by fissix. What the code means is left to `meaning.py`."""

import functools
import re
from typing import Any

from fissix import refactor
from fissix.pgen2 import parse, token, tokenize

_FIXERS = "except exec metaclass ne numliterals paren print raise repr throw tuple_params"
_UNICODE_ESCAPE = re.compile(r"\\\\|\\[uUN]")
_INDENT = re.compile(r"[ \t\f]*")


@functools.cache
def _tool(print_is_function: bool) -> Any:
    fixers = [f"fissix.fixes.fix_{name}" for name in _FIXERS.split()]
    tool = refactor.RefactoringTool(fixers, {"print_function": print_is_function})
    tool.logger.disabled = tool.driver.logger.disabled = True
    return tool


def refusal(reason: str, source: str, path: str, line: int) -> SyntaxError:
    shown = "".join(source.split("\n")[line - 1 : line])
    return SyntaxError(f"{reason} (read as Python 2)", (path, line, None, shown))


def _tree(source: str, path: str) -> Any:
    failures = []
    # The second try is for `print(x, end="")` without the import that Python 2 needed for it.
    for print_is_function in False, True:
        try:
            return _tool(print_is_function).refactor_string(source + "\n", path)
        except parse.ParseError as error:
            failures.append(error.context[1][0])
        except tokenize.TokenError as error:
            failures.append(error.args[1][0])
        except IndentationError as error:
            failures.append(error.lineno)
    raise refusal("invalid syntax", source, path, max(failures))


def _literal(text: str, is_unicode: bool) -> str:
    """In a plain string `\\u` was no escape, as in a Windows path. `ur""` is gone."""
    prefix = text[: text.index(text[-1])].lower()
    if prefix == "ur":
        return text[1:]
    if prefix or is_unicode:
        return text
    return _UNICODE_ESCAPE.sub(lambda found: found[0] if found[0] == "\\\\" else "\\" + found[0], text)


def to_python_3(source: str, path: str) -> tuple[str, list[int]]:
    """The new text, and for each of its lines the number of the line that it came from."""
    tree = _tree(source, path)
    pieces = []
    old_lines = {}
    inside_strings: set[int] = set()
    line = 1
    for leaf in tree.leaves():
        is_string = leaf.type == token.STRING
        value = _literal(leaf.value, "unicode_literals" in tree.future_features) if is_string else leaf.value
        pieces += [leaf.prefix, value]
        line += leaf.prefix.count("\n")
        spanned = range(line, line + value.count("\n") + 1)
        if leaf.lineno and value.strip():
            old_lines.update({number: leaf.lineno + number - line for number in spanned if number not in old_lines})
        if is_string:
            inside_strings.update(spanned[1:])
        line = spanned[-1]
    lines = "".join(pieces).split("\n")
    numbers = [1]
    for number, text in enumerate(lines, start=1):
        if number not in inside_strings:  # Python 2 let tabs and spaces mix, with a tab stop every 8 columns.
            lines[number - 1] = _INDENT.sub(lambda indent: indent[0].expandtabs(8), text, count=1)
        numbers.append(old_lines.get(number, numbers[-1] + (number > 1)))
    return "\n".join(lines), numbers[1:]
