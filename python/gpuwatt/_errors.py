from collections.abc import Mapping
from typing import TypeVar

Choice = TypeVar("Choice")


class GpuwattError(Exception):
    """The library or the command refused, or failed. A missing reading is never one of these."""


class GpuwattWarning(UserWarning):
    """A reason to doubt a figure."""


def look_up(choices: Mapping[str, Choice], name: str) -> Choice:
    """Its KeyError lists the names that there are."""
    if name not in choices:
        raise KeyError(f"{name!r} is not among {', '.join(choices)}")
    return choices[name]
