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
VARIABLE_DEFAULTS = (3, 13)
LAZY_ANNOTATIONS = (3, 14)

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
# What every build of Python has, and can import with no effect on the program.
PORTABLE_MODULES = frozenset(
    """abc argparse array ast asyncio asyncio.base_events asyncio.events asyncio.locks asyncio.protocols
    asyncio.queues asyncio.streams asyncio.transports builtins calendar codecs collections collections.abc
    concurrent.futures concurrent.futures.thread configparser contextlib datetime decimal difflib dis
    email.message enum fractions functools gettext html.parser http http.client http.cookiejar http.cookies
    importlib.machinery inspect io ipaddress itertools json json.decoder json.encoder logging numbers operator
    optparse os pathlib pickle queue random re selectors shlex socket string struct subprocess tarfile
    tempfile textwrap threading time traceback types typing unittest unittest.case unittest.result
    unittest.suite urllib.error urllib.parse urllib.request uuid warnings weakref xml.dom.minidom
    xml.etree.ElementTree zipfile zoneinfo""".split()
)
# Their classes since 3.7, by package, that typeshed no longer marks with a test of the version.
_CLASSES_SINCE = {
    name: (3, minor)
    for minor, names in [
        (7, "asyncio.BufferedProtocol concurrent.BrokenExecutor contextlib.AbstractAsyncContextManager"),
        (7, "contextlib.AsyncExitStack contextlib.nullcontext queue.SimpleQueue re.Match re.Pattern"),
        (7, "types.ClassMethodDescriptorType types.MethodDescriptorType types.MethodWrapperType"),
        (7, "concurrent.BrokenThreadPool types.WrapperDescriptorType typing.ForwardRef uuid.SafeUUID"),
        (8, "ast.FunctionType ast.NamedExpr ast.TypeIgnore ast.type_ignore concurrent.InvalidStateError"),
        (8, "functools.cached_property functools.singledispatchmethod pickle.PickleBuffer types.CellType"),
        (8, "unittest.IsolatedAsyncioTestCase xml.C14NWriterTarget zipfile.CompleteDirs zipfile.Path"),
        (9, "argparse.BooleanOptionalAction types.GenericAlias"),
        (10, "ast.Match ast.MatchAs ast.MatchClass ast.MatchMapping ast.MatchOr ast.MatchSequence"),
        (10, "ast.MatchSingleton ast.MatchStar ast.MatchValue ast.match_case ast.pattern"),
        (10, "builtins.EncodingWarning contextlib.AsyncContextDecorator contextlib.aclosing"),
        (10, "inspect.ClassFoundException itertools.pairwise types.EllipsisType types.NoneType"),
        (10, "types.NotImplementedType types.UnionType"),
        # These came in patch releases.
        (12, "tarfile.AbsoluteLinkError tarfile.AbsolutePathError tarfile.FilterError"),
        (12, "tarfile.LinkOutsideDestinationError tarfile.OutsideDestinationError tarfile.SpecialFileError"),
        (14, "tarfile.LinkFallbackError"),
    ]
    for name in names.split()
}
_RELEASES = [(2, 7), *((3, minor) for minor in range(30))]


def has_name(version: Version, module: str, name: str) -> bool:
    """False for a name that only ``typing_extensions`` has in that release."""
    return _NAMES_SINCE.get((module, name), version) <= version


def release_with(name: str) -> Version | None:
    """The first whose ``typing`` has a name that older ones get from ``typing_extensions``."""
    return _NAMES_SINCE.get(("typing", name))


def has_module(version: Version, module: str) -> bool:
    return _MODULES_SINCE.get(module, version) <= version


def is_everywhere(version: Version, module: str, name: str) -> bool:
    """Whether a name that typeshed gives without conditions can be imported from that release on."""
    since = _CLASSES_SINCE.get(f"{module.partition('.')[0]}.{name}", VARIABLE_ANNOTATIONS)
    is_there = since <= version and has_module(version, module) and has_name(version, module, name)
    return is_there and module in PORTABLE_MODULES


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
