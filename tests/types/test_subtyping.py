"""What mypy's yes or no cannot show: MAYBE against NO, new containers, planned classes, and limits."""

import sys
from pathlib import Path

import pytest

from typewright import types
from typewright.types.assignability import Assignable
from typewright.types.printing import describe
from typewright.types.size import MAX_DEPTH, MAX_PARTS, bounded
from typewright.types.variables import Declaration, Variance

LIBRARY = Path(__file__).with_name("library.txt").read_text("utf-8")
NO, MAYBE, YES = Assignable


def verdicts(system, read, pairs):
    return {pair: system.assignable(*map(read, pair.split(" -> "))) for pair in pairs}


def test_maybe_is_kept_apart_from_no(load):
    expected = {
        "list[int] -> list[object]": MAYBE,
        "list[int] -> list[float]": MAYBE,
        "list[int] -> list[str]": NO,
        "list[int] -> list[Any]": YES,
        "list -> list[int]": MAYBE,
        "list[int | str] -> Sequence[int]": MAYBE,
        "Sequence[int] -> list[int]": MAYBE,
        "tuple[int, ...] -> tuple[int, int]": MAYBE,
        "tuple[int] -> tuple[int, int]": NO,
        "Point -> Sequence[bytes]": NO,
        "Animal -> Dog": MAYBE,
        "bytearray -> bytes": NO,
        "bytes -> Buffer": YES,
        "Level -> float": YES,
        "str -> Literal['a']": MAYBE,
        "Literal['b'] -> Literal['a']": NO,
        "Callable[[int], int] -> Callable[[float], int]": MAYBE,
        "Callable[[int], int] -> Callable[[str], int]": NO,
        "Callable[[int], int] -> Callable[[], int]": NO,
        "Callable[..., int] -> Callable[[], int]": MAYBE,
        "Callable -> str": NO,
        "Callable -> Parser": MAYBE,
        "type[Made] -> Callable[[str], Animal]": YES,
        "type[Made] -> Callable[[], Animal]": MAYBE,
        "type[Made] -> Callable[[str], int]": NO,
        "type[Level] -> Iterable[Level]": MAYBE,
        "type[Dog] -> Iterable[Dog]": NO,
        "io.BytesIO -> SupportsRead[str]": NO,
        "Untyped -> Sized": YES,
        "Untyped -> Iterable[int]": MAYBE,
        "Counts -> Hashable": NO,
        "Mixed -> Linked[int]": NO,
        "Mixed -> Linked[int | str]": YES,
        "Callable -> Handler": MAYBE,
        "Badge -> HasName": MAYBE,
        "Text -> str | bytes": YES,
        "Text -> str": MAYBE,
        "Text -> Sized": YES,
        "str -> Text": MAYBE,
        "int -> Text": NO,
        "Dog -> Pet": MAYBE,
        "None -> Pet": NO,
        "Pet -> int": NO,
    }
    assert verdicts(*load(LIBRARY), expected) == expected


def test_a_new_container_fits_covariantly(load):
    system, read = load(LIBRARY)
    assert system.fits_covariantly(read("dict[str, list[int]]"), read("dict[object, list[float | None]]"))
    assert not system.fits_covariantly(read("list[float]"), read("list[int]"))
    assert not system.fits_covariantly(read("Sink[int]"), read("Sink[float]"))


def test_join(load):
    system, read = load(LIBRARY)
    lists = [read("list[int]"), read("list[float]")]
    assert system.join(lists) == read("list[float]")
    assert system.join(lists, strict=True) == read("list[int] | list[float]")
    assert system.join([read("io.StringIO"), read("SupportsRead[str]")]) == read("SupportsRead[str]")
    assert system.join([read("Parser"), read("Callable")]) == read("Parser | Callable")
    assert system.join([read("Dog"), read("None"), read("Animal")]) == read("Animal | None")


def test_a_planned_class(load):
    system, read = load(f"{LIBRARY}\nclass Cache(MutableMapping): ...\nclass Lru(Cache): ...\n")
    cache, lru = system.index.find("m.Cache"), system.index.find("m.Lru")
    key, value = types.TypeVariable("m", "_K"), types.TypeVariable("m", "_V")
    pairs = ["Lru[int] -> Mapping[str, float]", "Lru[int] -> Mapping[str, str]", "Lru[int] -> Lru[object]"]
    assert [*verdicts(system, read, pairs).values()] == [MAYBE, MAYBE, MAYBE]

    system.generics.declare(cache, [key, value], [read("MutableMapping").of(key, value)])
    system.generics.declare(lru, [value], [read("Cache").of(types.STR, value)])
    assert [*verdicts(system, read, pairs).values()] == [YES, NO, MAYBE]
    assert system.generics.arguments_as(read("Lru[int]"), types.MAPPING) == (types.STR, types.INT)
    assert system.generics.instance(lru) == read("Lru").of(value)

    system.generics.declare_variable(value, Declaration(Variance.COVARIANT))
    assert [*verdicts(system, read, pairs).values()] == [YES, NO, YES]

    system.generics.declare(lru, [])
    assert [*verdicts(system, read, pairs).values()] == [MAYBE, MAYBE, MAYBE]


VARIANCES = {
    "Reader[Dog] -> Reader[Animal]": YES,
    "Reader[Animal] -> Reader[Dog]": MAYBE,
    "Writer[Dog] -> Writer[Animal]": MAYBE,
    "Writer[Animal] -> Writer[Dog]": YES,
    "Cell[Dog] -> Cell[Animal]": MAYBE,
    "Stack[Dog] -> Stack[Animal]": MAYBE,
}
INFERRED = """
from typing_extensions import Generic, TypeVar
T = TypeVar("T", infer_variance=True)
class Animal: ...
class Dog(Animal): ...
class Reader(Generic[T]):
    _item: T
    def __init__(self, item: T) -> None: ...
    def get(self) -> T: ...
    def copy(self) -> "Reader[T]": ...
class Writer(Generic[T]):
    def put(self, item: T) -> "Writer[T]": ...
class Cell(Generic[T]):
    def __init__(self, item: T) -> None:
        self.item = item
class Stack(list[T]): ...
"""


def test_inferred_variance(load):
    assert verdicts(*load(INFERRED), VARIANCES) == VARIANCES


@pytest.mark.skipif(sys.version_info < (3, 12), reason="needs the syntax of type parameters")
def test_the_variance_of_type_parameters(load):
    source = INFERRED.replace("(Generic[T])", "[T]").replace("Stack(", "Stack[T](")
    assert verdicts(*load(source), VARIANCES) == VARIANCES


def test_recursive_types_end(load):
    source = """
        from typing import Generic, Protocol, TypeVar
        T = TypeVar("T", covariant=True)
        In = TypeVar("In", contravariant=True)
        class Grows(Protocol[T]):
            def a(self) -> "Grows[list[T]]": ...
            def b(self) -> "Grows[set[T]]": ...
        class Growing(Generic[T]):
            def a(self) -> "Growing[list[T]]": ...
            def b(self) -> "Growing[set[T]]": ...
        class Sink(Generic[In]): ...
        class Expands(Sink["Sink[Expands[Expands[T]]]"]): ...
        class Ping(Protocol):
            def next(self) -> "Pong": ...
            def size(self) -> int: ...
        class Pong(Protocol):
            def next(self) -> Ping: ...
        class A:
            def next(self) -> "B": ...
            def size(self) -> str: ...
        class B:
            def next(self) -> A: ...
    """
    expected = {
        "Growing[int] -> Grows[int]": MAYBE,
        "Expands[int] -> Sink[Expands[int]]": MAYBE,
        "A -> Ping": NO,
        "B -> Pong": NO,  # it fitted while `A -> Ping` was taken for granted
    }
    assert verdicts(*load(source), expected) == expected


def test_a_type_that_keeps_growing_is_bounded():
    doubled = nested = types.INT
    for _ in range(40):
        doubled, nested = bounded(types.TUPLE.of(doubled, doubled)), bounded(types.LIST.of(nested))
    assert MAX_PARTS / 2 < len(list(types.parts(doubled))) <= MAX_PARTS + 1
    assert describe(nested) == "list[" * MAX_DEPTH + "list" + "]" * MAX_DEPTH


def test_what_people_write_is_within_the_bound():
    words = types.DICT.of(types.STR, types.LIST.of(types.union(map(types.literal, range(500)))))
    for type_ in (words, types.TUPLE.of(*[types.INT] * 300)):
        assert bounded(type_) == type_
