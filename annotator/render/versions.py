"""The oldest Python that a project supports, and the release that brought each thing that we write."""

from __future__ import annotations

from collections.abc import Iterable

from packaging.specifiers import InvalidSpecifier, SpecifierSet

Version = tuple[int, int]

DEFAULT_OLDEST = (3, 8)
TYPING = (3, 5)
# Also `typing.TYPE_CHECKING` in every patch release, and a comma after `*args`.
VARIABLE_ANNOTATIONS = (3, 6)
FUTURE_ANNOTATIONS = GENERIC_WITHOUT_METACLASS = (3, 7)
POSITIONAL_ONLY = (3, 8)
# `x: T = 1, 2` and `x: T = yield`, without parentheses.
BARE_ANNOTATED_VALUES = (3, 8)
BUILTIN_SUBSCRIPTS = (3, 9)
UNION_OPERATOR = (3, 10)

_NAMES_SINCE = {
    (module, name): (3, minor)
    for module, minor, names in [
        ("typing", 7, "AsyncContextManager AsyncGenerator ChainMap Counter Deque NoReturn"),
        ("typing", 8, "Final Literal OrderedDict Protocol SupportsIndex TypedDict"),
        ("typing", 9, "Annotated"),
        ("typing", 10, "Concatenate ParamSpec ParamSpecArgs ParamSpecKwargs TypeAlias TypeGuard"),
        ("typing", 11, "LiteralString Never NotRequired Required Self TypeVarTuple Unpack"),
        ("typing", 12, "TypeAliasType"),
        ("typing", 13, "ReadOnly TypeIs"),
        ("collections.abc", 12, "Buffer"),
    ]
    for name in names.split()
}
# Those since 3.9 that hold types.
_MODULES_SINCE = {
    module: (3, minor)
    for minor, modules in [
        (9, "graphlib zoneinfo"),
        (10, "importlib.readers"),
        (11, "asyncio.taskgroups asyncio.timeouts importlib.resources.abc tomllib wsgiref.types"),
        (14, "annotationlib compression.zstd concurrent.interpreters pathlib.types string.templatelib"),
    ]
    for module in modules.split()
}
_RELEASES = [(2, 7), *((3, minor) for minor in range(30))]


def has_name(version: Version, module: str, name: str) -> bool:
    """False for a name that only ``typing_extensions`` has in that release."""
    return _NAMES_SINCE.get((module, name), version) <= version


def has_module(version: Version, module: str) -> bool:
    return _MODULES_SINCE.get(module, version) <= version


def oldest_admitted(requirements: Iterable[object]) -> Version | None:
    """By the first that is a version specifier."""
    for requirement in requirements:
        try:
            allowed = SpecifierSet(str(requirement))
        except InvalidSpecifier:
            continue
        for major, minor in _RELEASES if allowed else ():
            if any(f"{major}.{minor}.{patch}" in allowed for patch in range(30)):
                return major, minor
    return None
