"""mypy's error messages as records. This is the one place that knows their wording."""

from __future__ import annotations

import enum
import functools
import re
from typing import NamedTuple


class Kind(enum.Enum):
    ARGUMENT = enum.auto()
    LIST_ITEM = enum.auto()
    INDEX = enum.auto()
    UNEXPECTED_KEYWORD = enum.auto()
    MISSING_KEYWORD = enum.auto()
    NO_OVERLOAD = enum.auto()
    DEFAULT = enum.auto()
    ASSIGNMENT = enum.auto()
    ITEM_ASSIGNMENT = enum.auto()
    NEEDS_ANNOTATION = enum.auto()
    UNDETERMINED = enum.auto()
    RETURN_VALUE = enum.auto()
    BARE_RETURN = enum.auto()
    MISSING_RETURN = enum.auto()
    YIELD_VALUE = enum.auto()
    WRONG_KIND_OF_RESULT = enum.auto()
    OVERRIDE_PARAMETER = enum.auto()
    OVERRIDE_RESULT = enum.auto()
    OVERRIDE_SIGNATURE = enum.auto()
    OVERRIDE_VARIABLE = enum.auto()
    NO_ATTRIBUTE = enum.auto()
    NOT_INDEXABLE = enum.auto()
    NOT_CALLABLE = enum.auto()
    NOT_CONTAINER = enum.auto()
    NOT_ITERABLE = enum.auto()
    OPERANDS = enum.auto()
    UNREACHABLE = enum.auto()
    OVERLAPPING_KEYWORDS = enum.auto()
    VARIABLE_AS_TYPE = enum.auto()
    INVALID_ANNOTATION = enum.auto()
    OTHER = enum.auto()  # understood, and no proof against any annotation
    UNKNOWN = enum.auto()


class Message(NamedTuple):
    """Types are text, as mypy spells them, perhaps in quotes. A part that the message lacks is empty.

    Attributes:
        got: The type of the value, or of the left operand.
        wanted: The type that is expected, or that of the right operand.
        name: The attribute, keyword or variable; for an override's parameter, its number.
        owner: The container of an index, or the base class of an override.
    """

    kind: Kind
    got: str = ""
    wanted: str = ""
    name: str = ""
    owner: str = ""

    @property
    def is_about_item(self) -> bool:
        """Whether the types are those of a part of the expression's type."""
        return self.kind in (Kind.LIST_ITEM, Kind.YIELD_VALUE)


_GOT, _WANTED = r'(?P<got>".*?"|[^"].*?)', r"(?P<wanted>.*)"  # a type that names a module has no quotes
_NAME, _BASE = r'"(?P<name>\w+)"', r'supertype "(?P<owner>[\w.]+)"'
_PASSED = rf"incompatible type {_GOT}; expected {_WANTED}"
_ASSIGNED = rf".*\(expression has type {_GOT},"
# The first row that matches decides.
_WORDINGS = (
    ("arg-type", rf'Argument 1 to "__delitem__" of "(?P<owner>.*?)" has {_PASSED}', Kind.INDEX),
    ("arg-type", rf"Argument .* has {_PASSED}", Kind.ARGUMENT),
    ("list-item", rf"List item \d+ has {_PASSED}", Kind.LIST_ITEM),
    ("index", rf'Invalid index type {_GOT} for "(?P<owner>.*?)"; expected type {_WANTED}', Kind.INDEX),
    ("call-arg", rf"Unexpected keyword argument {_NAME}", Kind.UNEXPECTED_KEYWORD),
    ("call-arg", rf"Missing named argument {_NAME}", Kind.MISSING_KEYWORD),
    ("call-overload", rf"No overload variant .* matches argument type {_GOT}$", Kind.NO_OVERLOAD),
    ("assignment", rf"Incompatible default for \w+ {_NAME} \(default has type {_GOT},", Kind.DEFAULT),
    ("assignment", rf"{_ASSIGNED} variable has type {_WANTED}\)", Kind.ASSIGNMENT),
    ("assignment", rf"{_ASSIGNED} target has type {_WANTED}\)", Kind.ITEM_ASSIGNMENT),
    ("assignment", rf'{_ASSIGNED} base class "(?P<owner>.*?)" .* as {_WANTED}\)', Kind.OVERRIDE_VARIABLE),
    ("misc", rf'Definition of {_NAME} in base class "(?P<owner>.*?)" is incompat', Kind.OVERRIDE_VARIABLE),
    (
        "var-annotated",
        rf'Need type annotation for {_NAME}(?: \(hint: "\w+: (?P<got>\w+))?',
        Kind.NEEDS_ANNOTATION,
    ),
    (
        "return-value",
        rf"Incompatible return value type \(got {_GOT}, expected {_WANTED}\)",
        Kind.RETURN_VALUE,
    ),
    ("has-type", rf"Cannot determine type of {_NAME}", Kind.UNDETERMINED),
    ("return-value", "Return value expected", Kind.BARE_RETURN),
    ("return-value", "No return value expected", Kind.WRONG_KIND_OF_RESULT),
    ("return", "", Kind.MISSING_RETURN),
    ("exit-return", "", Kind.WRONG_KIND_OF_RESULT),
    ("misc", rf'.* in "yield.*\(actual type {_GOT}, expected type {_WANTED}\)', Kind.YIELD_VALUE),
    ("misc", "The return type of|Yield value expected|Return statement in", Kind.WRONG_KIND_OF_RESULT),
    (
        "misc",
        'Implicit return in|Incompatible return type for "__new__"|"__new__" must',
        Kind.WRONG_KIND_OF_RESULT,
    ),
    ("override", rf"Argument (?P<name>\d+) of .* with {_BASE}.* type as {_WANTED}", Kind.OVERRIDE_PARAMETER),
    ("override", rf"Return type .* in {_BASE}", Kind.OVERRIDE_RESULT),
    ("override", rf"Signature of .* incompatible with {_BASE}", Kind.OVERRIDE_SIGNATURE),
    ("attr-defined", rf"(?P<got>.*) has no attribute {_NAME}", Kind.NO_ATTRIBUTE),
    ("union-attr", rf"Item (?P<got>.*?) of .* has no attribute {_NAME}", Kind.NO_ATTRIBUTE),
    ("index", "Value of type (?P<got>.*) is not indexable", Kind.NOT_INDEXABLE),
    ("index", r"Unsupported target for indexed assignment \((?P<got>.*)\)", Kind.NOT_INDEXABLE),
    ("operator", "(?P<got>.*) not callable", Kind.NOT_CALLABLE),
    ("misc", "(?P<got>.*) not callable", Kind.NOT_CALLABLE),
    ("operator", r"Unsupported right operand type for in \((?P<got>.*)\)", Kind.NOT_CONTAINER),
    ("operator", r'Unsupported operand types for \W+ \((?P<got>".*") and (?P<wanted>".*")\)', Kind.OPERANDS),
    ("misc", "(?P<got>.*) object is not iterable|Expected iterable as variadic", Kind.NOT_ITERABLE),
    ("unreachable", "Statement is unreachable", Kind.UNREACHABLE),
    ("misc", r"Overlap between .* TypedDict items", Kind.OVERLAPPING_KEYWORDS),
    ("misc", "Unpack item in|Invalid location for ParamSpec", Kind.INVALID_ANNOTATION),
    ("misc", ".* support is experimental", Kind.INVALID_ANNOTATION),
    ("misc", "Self type|Static methods cannot use Self", Kind.INVALID_ANNOTATION),
    ("valid-type", r'Variable "(?P<name>[\w.]+)" is not valid as a type', Kind.VARIABLE_AS_TYPE),
    ("valid-type", "", Kind.INVALID_ANNOTATION),
    ("name-defined", "", Kind.INVALID_ANNOTATION),
    ("type-var", "", Kind.INVALID_ANNOTATION),
    ("type-arg", "(?!Missing type)", Kind.INVALID_ANNOTATION),
)
CODES = tuple(dict.fromkeys(code for code, _, _ in _WORDINGS))
"""The error codes of the messages that can prove an annotation wrong."""
# The other wordings of those codes. One that is in neither table may be a reworded contradiction.
_OTHER_WORDINGS = {
    "arg-type": "Value of type variable|Cannot use a covariant|Argument after|Expected TypedDict",
    "assignment": r"Incompatible (?:import of|types in (?:assignment|capture))|Cannot assign multiple",
    "attr-defined": r"Module .* (?:does not explicitly export|has no attribute)",
    "call-arg": r"Too (?:many|few) |Missing positional argument|Extra argument|Unexpected keyword",
    "call-overload": "No overload variant|All overload variants|Unexpected keyword",
    "index": "Value of type variable|The type .* is not (?:generic|indexable)",
    "operator": "Unsupported (?:left )?operand type|Cannot call function of unknown type|No overload",
    "override": r"Cannot override writeable|Incompatible override of a setter|Signatures of",
    "unreachable": "Right operand of|If condition|Left operand of|Subclass of",
    "misc": (
        "Cannot (?:infer|assign to|override|call|determine|access|instantiate|inherit)|Unpacking a string"
        "|(?:List|Set) comprehension has|Generator has|(?:Key|Value) expression in|Need more than"
        "|Too many (?:values|positional)|Tuple index out of|Slice index must|Exception (?:type )?must"
        "|Invalid (?:base|self)|Incompatible (?:redefinition|types in)|All conditional function"
        "|Untyped decorator|Class cannot subclass|Property .* is read-only|Read-only property|Accessing"
        "|.* gets multiple values|Signatures of|Argument after|Keywords must be|Argument . for .super"
        "|.* undefined in superclass|Expression .*Any|Attribute function|Result type of|Unsupported"
        "|Trying to (?:assign|read)|Expected type in class pattern|Parameterized generics|Extra argument"
        "|.* used with a non-method|NamedTuple type as|.* can't be applied to"
    ),
    "type-arg": "Missing type",
}
# The code says all that matters of these.
_OTHER_CODES = frozenset(
    """abstract annotation-unchecked await-not-async comparison-overlap deprecated dict-item empty-body
    exhaustive-match explicit-any explicit-override func-returns-value ignore-without-code import
    import-not-found import-untyped literal-required method-assign mutable-override name-match
    no-any-return no-any-unimported no-redef no-untyped-call no-untyped-def possibly-undefined prop-decorator
    redundant-cast redundant-expr redundant-self safe-super str-bytes-safe str-format str-unpack truthy-bool
    truthy-function truthy-iterable type-abstract typeddict-item typeddict-unknown-key untyped-decorator
    unused-awaitable unused-coroutine unused-ignore used-before-def""".split()
)

_CALLEE = re.compile(r'(?:to|for|in call to) "(?P<name>\w+)"(?: of "(?P<owner>[\w.]+)")?')
_UNREAD_TYPE = re.compile(r"\w\?(?:[\s\]),\"]|$)")


@functools.lru_cache(maxsize=1 << 15)  # every round sees most messages again
def parse_message(code: str, text: str) -> Message:
    for own_code, pattern, kind in _WORDINGS:
        if own_code == code and (found := re.match(pattern, text)):
            return Message(kind, **found.groupdict(""))
    is_known = code in _OTHER_CODES or (code in _OTHER_WORDINGS and re.match(_OTHER_WORDINGS[code], text))
    return Message(Kind.OTHER if is_known or ":" in code else Kind.UNKNOWN)  # `:` marks another checker's


def callee_in(text: str) -> tuple[str, str] | None:
    """The function or class that is called, and the class of a method."""
    found = _CALLEE.search(text)
    return (found["name"], found["owner"] or "") if found else None


def has_unread_type(text: str) -> bool:
    """Whether it names something that mypy could not take for a type."""
    return bool(_UNREAD_TYPE.search(text))


def is_about_overloads(code: str, message: str) -> bool:
    """Whether the error may come of a function's being overloaded: at a call, an override or other use."""
    return code in ("call-overload", "override") or "overload" in message.lower()
