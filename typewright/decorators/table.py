"""What we know of decorators and annotation readers without reading their source."""

from __future__ import annotations

import enum
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase


class Reads(enum.Enum):
    """How far a reader of annotations goes from what it is given."""

    FIELDS = enum.auto()  # the variables in a class's body
    SIGNATURE = enum.auto()  # the function, or a class's constructor
    METHODS = enum.auto()  # also every method of a class
    CALLEES = enum.auto()  # also whatever those call: it compiles them
    CALLER = enum.auto()  # a sign that the function which calls it gets compiled
    PACKAGE = enum.auto()  # an import hook, which sees every function


@dataclass(frozen=True, slots=True)
class Known:
    """``adds_attributes``: the result is more than a function, as with ``cache_clear``."""

    keeps_parameters: bool = True
    keeps_result: bool = True
    adds_attributes: bool = False
    is_context_manager: bool = False
    is_untyped: bool = False
    reads: Reads | None = None


HARMLESS = Known(keeps_parameters=False, keeps_result=False)

# A name covers everything under it, and the longest match wins.
_GROUPS = {
    Known(): """
        abc atexit.register contextlib.ContextDecorator contextlib.AsyncContextDecorator dataclasses
        enum functools.total_ordering functools.update_wrapper functools.wraps reprlib.recursive_repr
        types.coroutine typing typing_extensions unittest.case unittest.expectedFailure warnings.deprecated
        attr attrs deprecated deprecation django.db.transaction.atomic django.utils.deconstruct
        django.views.decorators django.contrib.auth.decorators django.dispatch.receiver flask
        freezegun jinja2.pass_context jinja2.pass_environment jinja2.pass_eval_context backoff
        pluggy pytest.hookimpl pytest.mark six.add_metaclass six.python_2_unicode_compatible six.wraps
        sqlalchemy.event sqlalchemy.orm.validates torch.enable_grad torch.inference_mode torch.no_grad
        torch.autocast torch.amp torch.cuda.amp zope.interface
        pydantic.field_validator pydantic.model_validator pydantic.root_validator pydantic.validator
    """,
    Known(adds_attributes=True): """
        builtins.classmethod builtins.property builtins.staticmethod functools.cache
        functools.cached_property functools.lru_cache types.DynamicClassAttribute
        async_lru cached_property cachetools django.utils.functional.cached_property
        django.utils.functional.classproperty jax.custom_jvp jax.custom_vjp jax.jit numba.jit numba.njit
        propcache retrying sqlalchemy.ext.hybrid tenacity toolz.memoize torch.compile
        werkzeug.utils.cached_property
    """,
    Known(is_untyped=True): "decorator wrapt",
    Known(keeps_result=False, is_context_manager=True): """
        contextlib.asynccontextmanager contextlib.contextmanager
    """,
    Known(keeps_result=False, is_context_manager=True, is_untyped=True): "decorator.contextmanager",
    Known(keeps_result=False): """
        asgiref.sync numba.guvectorize numba.vectorize tornado.gen.coroutine twisted.internet.defer
    """,
    HARMLESS: """
        click django.contrib.admin django.template django.test django.utils.decorators mock numpy
        parameterized pytest pytest_asyncio responses toolz traitlets hypothesis.example
        hypothesis.strategies.builds
        hypothesis.settings hypothesis.strategies.composite pydantic.Field pydantic.PrivateAttr
        dask jinja2 matplotlib pandas requests scipy setuptools simplejson six starlette torch.autograd
        torch.nn torch.optim torch.utils werkzeug
    """,
    Known(reads=Reads.FIELDS): """
        dataclasses.dataclass attr.attrs attr.dataclass attr.define attr.frozen attr.mutable attr.s
        attrs.define attrs.frozen attrs.mutable
    """,
    Known(False, False, reads=Reads.SIGNATURE): """
        annotationlib.get_annotations inspect.get_annotations typing.get_type_hints
        typing_extensions.get_annotations typing_extensions.get_type_hints
        argh blacksheep celery cyclopts dagster defopt dependency_injector discord.app_commands
        discord.ext.commands fastapi fastmcp flytekit hug hypothesis.given
        hypothesis.strategies.from_type injector jsonargparse kfp langchain.tools langchain_core.tools
        litestar mcp multimethod ninja plac plum prefect pydantic_ai pyspark.sql.functions.pandas_udf
        strawberry torch.library triton.jit typer tyro
    """,
    Known(reads=Reads.SIGNATURE, adds_attributes=True): """
        functools.singledispatch functools.singledispatchmethod pydantic
    """,
    Known(reads=Reads.METHODS): """
        beartype enforce jaxtyping numba.experimental.jitclass overrides pandera pytypes typeguard
    """,
    Known(reads=Reads.CALLEES): """
        torch.jit.export torch.jit.ignore torch.jit.interface torch.jit.script torch.jit.script_if_tracing
        torch.jit.script_method torch.jit.unused torch.jit.ScriptModule
    """,
    Known(reads=Reads.CALLER): "torch.jit.annotate torch.jit.is_scripting torch.jit.isinstance",
    Known(reads=Reads.PACKAGE): "beartype.claw jaxtyping.install_import_hook typeguard.install_import_hook",
}
KNOWN = {name: known for known, names in _GROUPS.items() for name in names.split()}

# These read the function that they decorate, and none of their own arguments.
READS_DECORATED_ONLY = frozenset({"hypothesis.given"})

# As bases, these read the variables in a class's body and none of its methods.
_FIELD_READERS = ("msgspec", "pydantic", "pydantic_settings", "sqlalchemy", "sqlmodel")

# Backports, and the standard library of other Pythons, which old code still names in its fallbacks.
_ALSO_STANDARD = frozenset(
    """_typeshed annotationlib typing_extensions asynchat asyncore cgi distutils imp smtpd __builtin__
    BaseHTTPServer ConfigParser Cookie HTMLParser Queue SimpleHTTPServer SocketServer StringIO Tkinter
    UserDict UserList UserString cPickle cStringIO cookielib copy_reg httplib thread urllib2 urlparse
    xmlrpclib""".split()
)

# These make a decorator of a function that takes the decorated one and its arguments.
CALLER_DECORATORS = frozenset({"decorator.decorator"})
CALLER_APPLIERS = frozenset({"decorator.decorate"})


def known(name: str) -> Known | None:
    """A name may be given where it is defined: ``torch.autograd.grad_mode.no_grad`` is ``torch.no_grad``."""
    exported = f"{name.partition('.')[0]}.{name.rpartition('.')[2]}"
    names = (name, exported, *_prefixes(name)) if name.count(".") > 1 else _prefixes(name)
    return next((KNOWN[each] for each in names if each in KNOWN), None)


def reads_fields_only(base: str) -> bool:
    return base.partition(".")[0] in _FIELD_READERS


def is_standard(name: str) -> bool:
    top = name.partition(".")[0]
    return top in sys.stdlib_module_names or top in _ALSO_STANDARD


def is_listed(name: str, patterns: Iterable[str]) -> bool:
    """Whether a setting covers the name. A pattern covers what is under it, and may have ``*``."""
    return any(fnmatchcase(prefix, pattern) for pattern in patterns for prefix in _prefixes(name))


def _prefixes(name: str) -> Iterator[str]:
    while name:
        yield name
        name = name.rpartition(".")[0]
