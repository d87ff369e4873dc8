"""Reading the signatures that binders print, which are often not Python."""

import ast
import inspect
import keyword
from pathlib import Path

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from typewright.annotator.stubgen.call_forms import call_forms
from typewright.annotator.stubgen.homes import Homes
from typewright.annotator.stubgen.incomplete import unmarked
from typewright.annotator.stubgen.runtime_types import RuntimeTypes
from typewright.annotator.stubgen.text import Names, docstring
from typewright.index.index import Index
from typewright.runtime.native_signatures import parse_docstring, parse_signature
from typewright.runtime.probe import Runtime
from typewright.runtime.signatures import PARAMETER_KINDS, Parameter, Signature
from typewright.workspace.settings import Settings

TYPES = {
    "int": "int",
    "typing.SupportsInt | typing.SupportsIndex": "int",
    "pir::Program": "Incomplete",
    "std::map<int, std::pair<a::B, char const*> >": "Incomplete",
    "list[c10d::Work]": "list[Incomplete]",
    "Callable[[int, str], None]": "Callable[[int, str], None]",
    "Optional[List[float]]": "list[float] | None",
    "numpy.ndarray[dtype=float32, shape=(*, 3)]": "ndarray",
    "ndarray[dtype=int32, shape=(*, 3)]": "Buffer | _SupportsDLPack",
    "np.ndarray": "Incomplete",
}
DEFAULTS = {
    "": "",
    "-1": "-1",
    "', (<'": "', (<'",
    "[1, 2]": "[1, 2]",
    "<Mode.Safe: 1>": "Mode.Safe",
    "<m.X object at 0x7f00>": "...",
    "inf": "...",
    "datetime.timedelta(days=1, seconds=2)": "...",
}
PIECES = [
    *"()[]{}<>,=*/:'\"\\\n |",
    "->",
    "::",
    "...",
    "f(",
    "def ",
    "arg0",
    "self",
    "1. ",
    *TYPES,
    *DEFAULTS,
]
NOISE = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=25).map("".join)
NAMES = st.sampled_from(["a", "from", "in", "_b", "größe", "args"])


def annotation(text):
    homes = Homes(Runtime(imported={"numpy"}), Index(()), (), (), Settings(Path()))
    return unmarked(RuntimeTypes(homes, Names("m", ())).annotation(text))


@given(st.dictionaries(NAMES, st.tuples(st.sampled_from([*TYPES]), st.sampled_from([*DEFAULTS]))))
def test_a_printed_signature_is_read_back(parameters):
    printed = [f"{name}: {kind}{' = ' * bool(value)}{value}" for name, (kind, value) in parameters.items()]
    (signature,), prose = parse_docstring("f", f"f({', '.join(printed)}) -> a::B\n\nSome (prose.\n")
    read = [(each.name, each.annotation, each.default) for each in signature.parameters]
    assert read == [(name, kind, DEFAULTS[value]) for name, (kind, value) in parameters.items()]
    assert (signature.returns, prose) == ("a::B", "Some (prose.")


@given(st.sampled_from(["", "f(", "f(a: int = ", "f(*args, **kwargs)\nOverloaded function.\n\n1. f("]), NOISE)
def test_any_text_gives_well_formed_signatures_or_none(start, noise):
    signatures = [*parse_docstring("f", start + noise)[0], parse_signature(f"{start}{noise})")]
    for signature in filter(None, signatures):
        names = [parameter.name for parameter in signature.parameters]
        assert len(set(names)) == len(names)
        assert all(name.isidentifier() for name in names)


@given(NOISE)
def test_any_printed_type_becomes_python(noise):
    assert isinstance(ast.parse(f"x: {annotation(noise) or 'None'}").body[0], ast.AnnAssign)


@given(NOISE.filter(bool) | st.sampled_from(['"""', 'a"', "\\", '""""\nimport os']))
def test_any_docstring_stays_one_string(noise):
    (statement,) = ast.parse("\n".join(docstring(noise))).body
    assert isinstance(statement.value.value, str)


@pytest.mark.parametrize("printed", TYPES)
def test_types_as_a_stub_writes_them(printed):
    assert annotation(printed) == TYPES[printed]


def test_kinds():
    signature = parse_signature("def f(arg0: int, b: int, *args, c: int = 1, **kwargs) -> None")
    kinds = ["positional-only", "positional or keyword", "*args", "keyword-only", "**kwargs"]
    assert [parameter.kind for parameter in signature.parameters] == kinds
    assert [parameter.is_named for parameter in signature.positional] == [False, True]


def test_overloads_are_numbered_and_prose_is_not_a_signature():
    doc = "f(*args, **kwargs)\nOverloaded function.\n\n1. f(a: int) -> int\n\nOne.\n\n2. f() -> str\n"
    signatures, prose = parse_docstring("f", doc)
    assert ([each.returns for each in signatures], prose) == (["int", "str"], "One.")
    assert parse_docstring("f", "f(x, y) adds two numbers") == ((), "f(x, y) adds two numbers")


@pytest.mark.parametrize(
    ("parameters", "named"),
    [("self: C, arg0: int, arg1: int", []), ("arg1: int", ["arg1"]), ("x: int, arg1: int", ["x", "arg1"])],
)
def test_a_numbered_name_is_made_up_only_in_its_own_place(parameters, named):
    signature = parse_signature(f"f({parameters}) -> None")
    assert [each.name for each in signature.parameters if each.by_keyword] == named


BOUND = st.lists(
    st.tuples(st.sampled_from(["a", "b", "c", "from", "in"]), st.booleans()), unique_by=lambda p: p[0]
)


@given(BOUND, st.integers(0, 5), st.integers(0, 5), st.sets(st.sampled_from(["a", "b", "c", "from_", "in_"])))
def test_call_forms_accept_what_the_binding_does(named, star, count, keywords):
    """``named`` has each name with whether it has a default; from ``star`` on they are keyword-only."""
    parameters = [
        Parameter(name, "keyword-only" if at >= star else "positional or keyword", default="1" * optional)
        for at, (name, optional) in enumerate(named)
    ]
    assume(not any(keyword.iskeyword(p.name) and not p.default for p in parameters[star:]))
    rest = parameters[count:]
    runs = count <= min(star, len(parameters)) and {p.name for p in rest if not p.default} <= keywords <= {
        p.name for p in rest
    }
    assert any(binds(form, count, keywords) for form in call_forms(Signature(tuple(parameters)))) == runs


def binds(form, count, keywords):
    written = inspect.Signature(
        inspect.Parameter(p.name, PARAMETER_KINDS.index(p.kind), default=p.default or inspect.Parameter.empty)
        for p in form.parameters
    )
    try:
        written.bind(*range(count), **dict.fromkeys(keywords))
    except TypeError:
        return False
    return True
