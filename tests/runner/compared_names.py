"""Finds the names of .NET types and members that a C file compares with something."""

from __future__ import annotations

import re
from collections.abc import Iterator

COMPARERS = (
    "strcmp strncmp strcasecmp strncasecmp strstr memcmp"
    " meta_find_attribute meta_has_attribute manifest_has_role"
)
TOKEN = re.compile(r"""/\*.*?\*/|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|\w+|\S""", re.DOTALL)
# Pascal case, an accessor, or a backing field; alone, in a namespace, or first in a list of words.
NAME = re.compile(r'" ?(?:[gs]et_|<)?I?[A-Z][a-z][\w.`+>*]*(?: [A-Z][\w.`*]*)* ?"')
CLOSERS = {"(": ")", "{": "}", "[": "]"}


def enclosed(tokens: list[str], start: int) -> list[str]:
    """What lies between the bracket at `start` and its partner."""
    depth = 0
    for at in range(start, len(tokens)):
        depth += (tokens[at] in CLOSERS) - (tokens[at] in CLOSERS.values())
        if not depth:
            return tokens[start + 1 : at]
    return []


def arguments_of(tokens: list[str], functions: set[str]) -> Iterator[str]:
    for at, token in enumerate(tokens[:-1]):
        if token in functions and tokens[at + 1] == "(":
            yield from enclosed(tokens, at + 1)


def comparing_functions(source: str) -> set[str]:
    """The library's, and the file's own that only answer yes or no about a string that they pass to one."""
    found = set(COMPARERS.split())
    for name, parameters, body in re.findall(
        r"^(?:static )?bool (\w+)\(([^)]*)\)\n\{(.*?)^\}", source, re.MULTILINE | re.DOTALL
    ):
        texts = set(re.findall(r"const char \*(?:const \*)?(\w+)", parameters))
        if texts & set(arguments_of(TOKEN.findall(body), found)):
            found.add(name)
    return found


def in_source(source: str) -> set[str]:
    """Each is an argument of a comparison, or is in a macro, constant or table that is one."""
    tokens = TOKEN.findall(source)
    compared = set(arguments_of(tokens, comparing_functions(source)))
    definitions = re.findall(r"^#define (\w+) (.*)", source, re.MULTILINE)
    definitions += re.findall(r"(\w+)(?:\[\w*\])* =\s*(\{.*?\}|\"[^;]*);", source, re.DOTALL)
    for name, value in definitions:
        if name in compared:
            compared.update(token for token in TOKEN.findall(value) if token[0] == '"')
    return {token.strip('" ') for token in compared if NAME.fullmatch(token)}
