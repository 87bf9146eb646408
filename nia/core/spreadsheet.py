"""Keep a name such as `=1+1` from running as a formula when a CSV is opened in a spreadsheet."""

import re

_FORMULA = re.compile(r"'*(?:[=@\t\r]|[+-](?![\d.]*$))")


def protect(text: str) -> str:
    return "'" + text if _FORMULA.match(text) else text


def restore(text: str) -> str:
    """The inverse of `protect`."""
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text
