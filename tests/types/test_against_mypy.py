"""Our subtyping against mypy's own verdicts, on generated pairs of types."""

import json
import os
import random
import subprocess
import sys
from pathlib import Path

from typewright.types.assignability import Assignable

LIBRARY = Path(__file__).with_name("library.txt").read_text("utf-8")
SEED, PAIRS = int(os.environ.get("TYPES_SEED", "0")), int(os.environ.get("TYPES_PAIRS", "8000"))

# mypy remembers that a class object fits a protocol as if its instances did, so the last three callables
# are classes whose instances appear nowhere.
# The types in one group are often related, so that many pairs fit and the others nearly do.
GROUPS = [
    "bool; int; float; complex; Level; UserId; Decimal; Literal[1]; Literal[True, False]; Real; Key; "
    "SupportsInt; SupportsFloat; SupportsIndex; SupportsAbs[$]; Hashable",
    "str; bytes; bytearray; memoryview; Buffer; Literal['a']; Literal['a', 'b']; Sequence[$]; Sized; Key",
    "Animal; Dog; Pet; T; None; object; Any; Hashable; $ | None; $ | $",
    "list[$]; list; Names; deque[$]; set[$]; frozenset[$]; Sequence[$]; MutableSequence[$]; Collection[$]; "
    "Iterable[$]; Reversible[$]; Container[$]; Sized; Hashable; Counts; Untyped",
    "tuple[$]; tuple[$, $]; tuple[$, ...]; tuple; Point; Pair; Sequence[$]; Iterable[$]",
    "dict[$, $]; defaultdict[$, $]; OrderedDict[$, $]; Mapping[$, $]; MutableMapping[$, $]; Swapped[$, $]; "
    "SupportsKeysAndGetItem[$, $]; Movie; Iterable[$]",
    "Iterator[$]; Iterable[$]; Generator[$, $, $]; Generator[$]; Awaitable[$]; Coroutine[$, $, $]",
    "Box[$]; Source[$]; Sink[$]; Pipe[$]; Node[$]; Linked[$]; Mixed",
    "Callable[[$], $]; Callable[[$, $], $]; Callable[[], $]; Callable[..., $]; Callable; Handler; Variadic; "
    "Callable[[$], TypeGuard[$]]; Parser; Adder; Untyped; type[Made]; type[Record]; type[Plain]",
    "type; type[Any]; type[Animal]; type[Dog]; type[Dog | int]; type[int]; type[float]; type[Pet]; Hashable",
    "HasName; HasWideName; ShowsName; Closes; Copies; Fetches[$]; Person; Badge; Frozen",
    "io.StringIO; io.BytesIO; TextIO; BinaryIO; IO[str]; IO[bytes]; SupportsRead[str]; SupportsRead[bytes]; "
    "SupportsWrite[str]; SupportsWrite[bytes]; AbstractContextManager[$]; Iterable[$]; Untyped",
    "pathlib.Path; pathlib.PurePath; os.PathLike[str]; os.PathLike[bytes]; os.PathLike; str; Counts",
]
GROUPS = [group.split("; ") for group in GROUPS]
SIMPLE = ["int", "int", "float", "str", "str", "object", "Any", "Dog", "Animal", "int | None"]


def generated_pair(chance, depth):
    """Two types. Their arguments are generated in pairs too, and are often the same."""
    if depth and chance.random() < 0.5 + depth / 6:
        one = chance.choice(SIMPLE)
        return one, chance.choice([one, chance.choice(SIMPLE)])
    group = chance.choice(GROUPS)
    value = chance.choice(group)
    target = chance.choice(group if chance.random() < 0.85 else chance.choice(GROUPS))
    for _ in range(max(value.count("$"), target.count("$"))):
        inner = generated_pair(chance, depth + 1)
        value, target = value.replace("$", inner[0], 1), target.replace("$", inner[1], 1)
    return value, target


def rejected_by_mypy(project, pairs):
    # The variables are in scope for every line, so that none is solved by a call.
    lines = [*LIBRARY.splitlines(), "class Pairs(Generic[T, Pet, Real]):"]
    first = len(lines) + 1
    lines += [
        f"    def f{n}(self, x: {value}) -> None: y: {target} = x" for n, (value, target) in enumerate(pairs)
    ]
    project.write({"pairs.py": "\n".join(lines) + "\n"})
    command = [sys.executable, "-m", "mypy", "--config-file=", f"--cache-dir={os.devnull}", "-O", "json"]
    done = subprocess.run([*command, "pairs.py"], capture_output=True, text=True)
    assert done.returncode == 1, done.stderr
    errors = [json.loads(line) for line in done.stdout.splitlines()]
    errors = [each for each in errors if each["line"] >= first and each["severity"] == "error"]
    assert {each["code"] for each in errors} == {"assignment"}
    return {pairs[each["line"] - first] for each in errors}


def test_the_verdicts_are_those_of_mypy(project, load):
    chance = random.Random(SEED)
    pairs = list(dict.fromkeys(generated_pair(chance, 0) for _ in range(PAIRS)))
    rejected = rejected_by_mypy(project, pairs)
    assert len(pairs) / 5 < len(rejected) < len(pairs) * 9 / 10
    system, read = load(LIBRARY)
    wrong = []
    for pair in pairs:
        value, target = map(read, pair)
        verdict = system.assignable(value, target)
        is_accepted = pair not in rejected
        contradiction = Assignable.NO if is_accepted else Assignable.YES
        if system.is_compatible(value, target) != is_accepted or verdict is contradiction:
            wrong.append(f"{pair[0]}  ->  {pair[1]}: {verdict.name}, mypy accepts: {is_accepted}")
    assert not wrong, "\n".join(wrong)
