"""Keyword arguments, as the options and flags of the same names."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping

# Each of these is given again for a further value. The others take a comma-separated list.
_REPEATED = ("kernel", "set", "catalog")


def _spell(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, Mapping):
        return ",".join(f"{key}={item}" for key, item in value.items())
    return os.fsdecode(value) if isinstance(value, (bytes, os.PathLike)) else str(value)


def spell_options(options: Mapping[str, object]) -> Iterator[tuple[str, str]]:
    """`gpu=[0, 1]` gives ("gpu", "0,1"). None gives nothing."""
    for name, value in options.items():
        if value is None:
            continue
        items = value if isinstance(value, (list, tuple, set, range)) else [value]
        texts = [_spell(item) for item in items]
        for spelled in texts if name in _REPEATED and texts else [",".join(texts)]:
            yield name.replace("_", "-"), spelled


def as_flags(options: Mapping[str, object]) -> list[str]:
    return [f"--{name}={value}" for name, value in spell_options(options)]
