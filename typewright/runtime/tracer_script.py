"""Runs in the traced program's interpreter, and notes the types that the project's functions take and give.

It uses the standard library alone and must run on Python 3.8. It is never imported by typewright.

It runs none of the program's code. So classes are known by ``id``, since hashing one calls its metaclass;
they are read through ``type``'s own descriptors; and only exact built-in containers are looked into. What it
needs of the builtins and of other modules is bound at the start, out of the reach of a test's patches.

A value is noted as a *shape*: its class's name, or a head and a set of shapes for each type argument::

    3                 "int"
    {"a": [Circle()]} ("dict", {"str"}, {("list", {"pkg.shapes:Circle"})})

Whatever is new goes at once to this process's journal, so that nothing is lost however the process ends.
"""

from __future__ import annotations

import builtins
import os
import stat
import sys
from _functools import partial  # type: ignore[import-not-found]
from _thread import get_ident
from _weakref import ref
from gc import callbacks, get_referents
from itertools import islice
from marshal import dumps, load
from os import close, getpid, sep, write
from os import open as open_descriptor
from sys import _getframe, getprofile, getrefcount, modules, setprofile, version_info

OWN_BUILTINS = globals()["__builtins__"] = dict(vars(builtins))

TYPE_CHECKING = False  # importing `typing` would slow the start of every traced process
if TYPE_CHECKING:
    from collections.abc import Iterable
    from types import CodeType, FrameType
    from typing import Any

    Shape = str | tuple[Any, ...]
    Attributes = tuple[tuple[str, str], ...]  # as written, and as stored: `__x` is `_Class__x`
    Call = tuple[tuple[Shape, ...] | None, dict[str, Any] | None]  # its arguments, and its frame's `locals()`

# After this many calls with nothing new, a function is watched only now and then...
PATIENCE = 1000
# ...passing over at most this many calls in a row. One more is a prime, which few loops keep step with.
LONGEST_REST = 100
# Each new test may bring new types, so resting functions are watched again for this many calls.
CALLS_PER_TEST = 4

# Bounds for each function. Past the first, a call is kept only if one of its values has a new shape;
# past the second, only if one has a new class.
MOST_CALLS, MOST_SHAPES, MOST_VALUES = 100, 300, 1000
# Bounds against programs that make classes, file names or failing calls without end.
MOST_NAMES, MOST_UNFINISHED = 50_000, 10_000
# How many items are looked at, from the outermost container inwards.
ITEMS = (16, 4, 2)
LONGEST_FIXED_TUPLE = 6

GENERATOR, COROUTINE, ASYNC_GENERATOR = 0x20, 0x80, 0x200
SUSPENDS = GENERATOR | COROUTINE | ASYNC_GENERATOR
# Opcodes of Python 3.8 to 3.11, the versions that need them.
RETURN_VALUE, RESUME = 83, 151
CALL, RETURN = 0, 3  # the C API's PyTrace_CALL and PyTrace_RETURN

MOCKS = ("unittest.mock", "mock.mock", "mock")
TEST_TOOLS = ("_pytest", "pytest", "doctest")
# A class without a public name can still be described by what it does.
PROTOCOLS = {"__next__": "Iterator", "__anext__": "AsyncIterator", "__call__": "Callable"}
CONTAINERS = {id(kind): kind.__name__ for kind in (list, tuple, set, frozenset, dict)}
MISSING = object()
PASSED_OVER: Call = (None, None)
COPIES_LOCALS = version_info < (3, 13)  # into the one dictionary that `locals()` returns too
STANDARD_LIBRARY = os.path.dirname(os.path.realpath(os.__file__)) + sep
APPEND = os.O_WRONLY | os.O_CREAT | os.O_APPEND | getattr(os, "O_BINARY", 0)

Module = type(sys)
Function: Any = type(lambda: None)
mro_of, namespace_of, module_of, qualname_of = (
    type.__dict__[name].__get__ for name in ("__mro__", "__dict__", "__module__", "__qualname__")
)
GetSet, Member = type(type.__dict__["__name__"]), type(slice.__dict__["start"])


def private_copy(module: Any, **imports: object) -> Any:
    """A module whose functions see no later patch to it, to the builtins or to these imports of it."""
    copy = Module(module.__name__)
    names = vars(copy)
    names.update(vars(module), __builtins__=OWN_BUILTINS, **imports)
    for name, old in vars(module).items():
        if type(old) is Function and old.__globals__ is vars(module):
            names[name] = Function(old.__code__, names, name, old.__defaults__, old.__closure__)
            names[name].__kwdefaults__ = old.__kwdefaults__
    return copy


realpath = private_copy(os.path, os=private_copy(os), stat=private_copy(stat)).realpath


def is_the_programs(error: Exception) -> bool:
    """Whether a signal handler raised it, as for a time limit, while the tracer happened to be running."""
    step = error.__traceback__
    while step is not None and step.tb_frame.f_builtins is OWN_BUILTINS:
        step = step.tb_next
    return step is not None


def module_namespace(name: str) -> dict[str, Any]:
    """Read directly, because any attribute of a lazy module loads it."""
    module = modules.get(name)
    return vars(Module)["__dict__"].__get__(module) if issubclass(type(module), Module) else {}


def class_attribute(cls: type, name: str) -> Any:
    for base in mro_of(cls):
        found = namespace_of(base).get(name, MISSING)
        if found is not MISSING:
            return found
    return MISSING


def stored_attributes(instance: object, names: Attributes) -> Iterable[tuple[str, object]]:
    """Those in the instance's own dictionary or slots."""
    cls = type(instance)
    getter = class_attribute(cls, "__dict__")
    own = getter.__get__(instance) if type(getter) is GetSet or type(getter) is Member else {}
    for name, stored_name in names:
        value = dict.get(own, stored_name, MISSING)
        if value is MISSING:
            slot = class_attribute(cls, stored_name)
            if type(slot) is not Member:
                continue
            try:
                value = slot.__get__(instance)
            except AttributeError:
                continue
        yield name, value


class Project:
    """What typewright found out before the run, and the journal in which it expects the results."""

    def __init__(self, folder: str) -> None:
        with open(os.path.join(folder, "plan"), "rb") as file:
            plan = load(file)
        self.journals = os.path.join(folder, "journal-")
        self.root: str = plan["root"]
        self.modules: dict[str, str] = plan["modules"]
        self.functions: dict[str, dict[tuple[int, str], Any]] = plan["functions"]
        self.raising_lines: dict[str, frozenset[int]] = plan["raising_lines"]
        self.installed_endings: tuple[str, ...] = plan["installed_endings"]
        # The mapping behind `os.environ`, whose own methods call builtins. Its texts are bytes on POSIX.
        self.environment = vars(os.environ)["_data"]
        self.test_variable = os.environ.encodekey("PYTEST_CURRENT_TEST")
        self.paths: dict[str, str] = {}

    def note(self, *record: Any) -> None:
        # Opened each time: programs fork, and close descriptors that they do not know.
        journal = open_descriptor(f"{self.journals}{getpid()}", APPEND, 0o600)
        try:
            write(journal, dumps(record, 2))  # a version that every Python reads
        finally:
            close(journal)

    def path(self, filename: str) -> str:
        """The real path of one of the project's files, tests included; empty for any other."""
        path = self.paths.get(filename)
        if path is None:
            path = "" if filename.startswith("<") else realpath(filename)
            is_installed = "site-packages" in path or path.startswith(STANDARD_LIBRARY)
            if path not in self.modules and (is_installed or not path.startswith(self.root)):
                if path.endswith(self.installed_endings):
                    self.note("elsewhere", path)
                path = ""
            if len(self.paths) < MOST_NAMES:
                self.paths[filename] = path
        return path

    def witness(self, frame: FrameType | None) -> tuple[str, bool]:
        """The test or script that is running, and whether it expects an exception just now."""
        test = outermost = ""
        expects_exception = False
        while frame is not None:
            path = self.path(frame.f_code.co_filename)
            if path:
                outermost = path[len(self.root) :].replace(sep, "/") if path.startswith(self.root) else ""
                expects_exception |= frame.f_lineno in self.raising_lines.get(path, ())
                if frame.f_code.co_name.startswith("test") and path not in self.modules:
                    test = f"{outermost}::{frame.f_code.co_name}"
            frame = frame.f_back
        # In a fixture, a thread or a child, only pytest knows. Its parameters in brackets are values.
        current = self.environment.get(self.test_variable, "")
        current = current.decode(errors="replace") if type(current) is bytes else current
        return test or current.partition("[")[0].partition(" (")[0] or outermost, expects_exception


class Shapes:
    def __init__(self, project: Project) -> None:
        self.project = project
        self.by_class: dict[int, Shape] = {}
        self.references: dict[int, object] = {}
        self.described: set[str] = set()

    def of(self, value: Any, depth: int = 0) -> Shape:
        cls = type(value)
        if cls is bool:
            return "bool" if depth else "True" if value else "False"
        shape = self.by_class.get(id(cls))
        if shape is not None:
            return shape
        head = CONTAINERS.get(id(cls))
        if head is None:
            if issubclass(cls, type):
                return "type", frozenset((self.by_class.get(id(value)) or self.of_class(value),))
            return self.of_class(cls)
        if depth == len(ITEMS):
            return head
        most, size = ITEMS[depth], len(value)
        if cls is dict:
            return head, self.of_items(value, most, depth), self.of_items(value.values(), most, depth)
        if cls is tuple:
            if 0 < size <= LONGEST_FIXED_TUPLE:
                return (head, *[frozenset((self.of(item, depth + 1),)) for item in value])
            head = "tuple..."
        if size > most and (cls is list or cls is tuple):
            value = value[:: -(size // most + 1)]  # spread out, from the end, where the newest are
        return head, self.of_items(value, most, depth)

    def of_items(self, items: Iterable[object], most: int, depth: int) -> frozenset[Shape | None]:
        sample = tuple(islice(items, most))
        plain = frozenset(map(self.by_class.get, map(id, map(type, sample))))
        return frozenset([self.of(item, depth + 1) for item in sample]) if None in plain else plain

    def of_class(self, cls: type) -> Shape:
        shape = self.name(cls)
        bases = [self.name(base) for base in mro_of(cls)[1:-1]]
        is_mock = "<mock>" in (shape, *bases)
        bases = [base for base in bases if base != "<test>"]
        for method, protocol in PROTOCOLS.items():
            if class_attribute(cls, method) is not MISSING:
                bases.append(f"collections.abc:{protocol}")
        if is_mock or len(self.described) > MOST_NAMES:
            shape = "<mock>"
        elif shape == "<test>":
            # Tests define thousands of classes, which differ for us only in their bases.
            shape = f"<test>({', '.join(bases)})"
        if shape not in self.described and shape != "<mock>":
            self.described.add(shape)
            self.project.note("class", shape, bases)
        key = id(cls)
        if key not in CONTAINERS and cls is not bool and not issubclass(cls, type):
            # A weak reference lets the class die as it would, and frees its id for another.
            self.references[key] = ref(cls, partial(self.by_class.pop, key))
            self.by_class[key] = shape
        return shape

    def name(self, cls: type) -> str:
        name: str = qualname_of(cls)
        try:
            module = module_of(cls)
        except AttributeError:  # made by code without a module
            module = None
        if type(module) is not str:
            return f"?:{name}"
        if module == "builtins":
            return "None" if name == "NoneType" else name
        if module in MOCKS:
            return "<mock>"
        package, file = module.partition(".")[0], module_namespace(module).get("__file__")
        path = self.project.path(file) if type(file) is str else ""
        if path in self.project.modules:
            return f"{self.project.modules[path]}:{name}"
        if path.endswith(".py") or module == "__main__" or package in TEST_TOOLS:
            return "<test>"
        # `httpx._client.Client` is known as `httpx.Client`, and `_io.StringIO` as `io.StringIO`.
        parts = module.lstrip("_").split(".")
        homes = (".".join(parts[: depth + 1]) for depth in range(len(parts)))
        return f"{next((home for home in homes if module_namespace(home).get(name) is cls), module)}:{name}"


class Watch:
    """One function. ``unfinished`` has the calls under way, by the id of their frame."""

    def __init__(self, code: CodeType, number: int, attributes: Attributes) -> None:
        self.code, self.number = code, number
        count = code.co_argcount + code.co_kwonlyargcount + bin(code.co_flags & 0x0C).count("1")  # *a, **k
        self.parameters = code.co_varnames[:count]
        self.attributes = attributes
        self.suspends = code.co_flags & SUSPENDS
        self.unfinished: dict[int, Call] = {}
        self.seen: set[object] = set()
        self.seen_raising: set[object] = set()
        self.values: set[object] = set()
        self.gave_none = False
        self.dull_calls = self.calls_to_skip = self.calls_to_watch = 0

    def has_news(self, values: Iterable[tuple[object, Shape]], is_raising: bool) -> bool:
        before = len(self.values)
        for place, shape in values:
            if before < MOST_SHAPES:
                self.values.add((place, shape, is_raising))
            elif before < MOST_VALUES:
                self.values.add((place, shape if type(shape) is str else shape[0], is_raising))
        return len(self.values) > before


class Tracer:
    """What the two mechanisms share. Nothing that goes wrong in here may reach the program."""

    def __init__(self, project: Project) -> None:
        self.project = project
        shapes = Shapes(project)
        self.shape, self.known_shape = shapes.of, shapes.by_class.get
        self.watches: dict[int, Watch] = {}
        self.resting: set[Watch] = set()

    def adopt(self, code: CodeType) -> Watch | None:
        """Begin to watch the code, if it is one of the project's functions."""
        functions = self.project.functions.get(self.project.path(code.co_filename))
        planned = functions and functions.get((code.co_firstlineno, code.co_name))
        if not planned:
            return None
        if not self.watches:
            self.project.note("called")
        return self.watches.setdefault(id(code), Watch(code, *planned))

    def wakes_for(self, code: CodeType) -> bool:
        """If the code is a test, watch the resting functions again."""
        if not code.co_name.startswith("test") or not self.project.path(code.co_filename):
            return False
        while self.resting:
            watch = self.resting.pop()
            watch.calls_to_skip, watch.calls_to_watch = 0, CALLS_PER_TEST
        return True

    def called(self, watch: Watch, frame: FrameType) -> None:
        if len(watch.unfinished) > MOST_UNFINISHED:
            watch.unfinished.clear()
        variables = frame.f_locals
        values = map(variables.__getitem__, watch.parameters)
        # Most values are of a known class, and are worth a look-up before a call.
        shapes = [self.known_shape(id(type(value))) or self.shape(value) for value in values]
        del values
        # The copy would keep alive what the function deletes. A fourth reference is a debugger's.
        if COPIES_LOCALS and getrefcount(variables) <= 3:
            variables.clear()
        watch.unfinished[id(frame)] = tuple(shapes), variables if COPIES_LOCALS else None

    def yielded(self, watch: Watch, frame: FrameType, value: object) -> None:
        if watch.suspends == ASYNC_GENERATOR and qualname_of(type(value)) == "async_generator_wrapped_value":
            (value,) = get_referents(value)
        elif watch.suspends != GENERATOR:
            return  # an `await`
        self.gave(watch, frame, watch.unfinished.get(id(frame), PASSED_OVER)[0], "yield", value)

    def returned(self, watch: Watch, frame: FrameType, value: object) -> None:
        arguments, copy = watch.unfinished.pop(id(frame), PASSED_OVER)
        if watch.attributes and arguments is not None:
            # A copy that is no longer empty is in the program's hands, and `f_locals` would refresh it.
            is_in_use = bool(copy)
            instance = (copy or frame.f_locals).get(watch.parameters[0])
            if copy and not is_in_use:
                copy.clear()
            for name, attribute in stored_attributes(instance, watch.attributes):
                shape = self.shape(attribute)
                if (name, shape) not in watch.seen:
                    self.keep(watch, frame, (name, shape), "attribute", [(name, shape)])
        self.gave(watch, frame, arguments, "return", value)

    def gave(
        self, watch: Watch, frame: FrameType, arguments: tuple[Shape, ...] | None, how: str, value: object
    ) -> None:
        """``arguments`` is None for a call that was passed over, of which only a first None counts."""
        if arguments is None and (value is not None or watch.gave_none):
            return
        watch.gave_none |= value is None
        call = (arguments, how, self.shape(value))
        watch.dull_calls += 1
        if call not in watch.seen:
            self.keep(watch, frame, call, "call", [*enumerate(arguments or ()), call[1:]])
        watch.calls_to_watch -= 1
        if watch.dull_calls > PATIENCE and watch.calls_to_watch <= 0:
            watch.calls_to_skip = min(watch.dull_calls - PATIENCE, LONGEST_REST)
            watch.unfinished.clear()  # a return costs least while this is empty
            self.resting.add(watch)

    def keep(
        self,
        watch: Watch,
        frame: FrameType,
        key: tuple[object, ...],
        kind: str,
        values: list[tuple[object, Shape]],
    ) -> None:
        is_full = len(watch.seen) >= MOST_CALLS
        if is_full and watch.values.issuperset([(place, shape, False) for place, shape in values]):
            return
        witness, is_raising = self.project.witness(frame)
        seen = watch.seen_raising if is_raising else watch.seen
        if key in seen:
            return
        has_news = watch.has_news(values, is_raising)
        if has_news:
            watch.dull_calls = watch.calls_to_skip = 0
        if has_news or len(seen) < MOST_CALLS:
            seen.add(key)
            self.project.note(kind, watch.number, witness, is_raising, *key)


def start_monitoring(tracer: Tracer, monitoring: Any) -> None:
    """Python 3.12 and later: other code than the project's costs one event, and then none."""
    # Debuggers, coverage tools and profilers take 0, 1 and 2.
    tool = next(number for number in (4, 3, 5, 2) if monitoring.get_tool(number) is None)
    events, watches = monitoring.events, tracer.watches
    disable, set_local_events = monitoring.DISABLE, monitoring.set_local_events

    def on_start(code: CodeType, _offset: int) -> object:
        watch = watches.get(id(code))
        if watch is not None and watch.calls_to_skip > 0:
            watch.calls_to_skip -= 1
            return None
        try:
            if watch is None:
                watch = tracer.adopt(code)
                if watch is None:
                    return None if tracer.wakes_for(code) else disable
                set_local_events(tool, code, events.PY_RETURN | events.PY_YIELD)
            tracer.called(watch, _getframe(1))
        except Exception as error:
            if type(error) is not RecursionError and is_the_programs(error):
                raise
        return None

    def on_yield(code: CodeType, _offset: int, value: object) -> None:
        try:
            tracer.yielded(watches[id(code)], _getframe(1), value)
        except Exception as error:
            if type(error) is not RecursionError and is_the_programs(error):
                raise

    def on_return(code: CodeType, _offset: int, value: object) -> None:
        try:
            watch = watches[id(code)]
            if watch.unfinished or (value is None and not watch.gave_none):
                tracer.returned(watch, _getframe(1), value)
        except Exception as error:
            if type(error) is not RecursionError and is_the_programs(error):
                raise

    def on_unwind(code: CodeType, _offset: int, _error: BaseException) -> None:
        if id(code) in watches:
            watches[id(code)].unfinished.pop(id(_getframe(1)), None)

    monitoring.use_tool_id(tool, "typewright")
    monitoring.register_callback(tool, events.PY_START, on_start)
    monitoring.register_callback(tool, events.PY_YIELD, on_yield)
    monitoring.register_callback(tool, events.PY_RETURN, on_return)
    monitoring.register_callback(tool, events.PY_UNWIND, on_unwind)
    monitoring.set_events(tool, events.PY_START | events.PY_UNWIND)


def start_profiling(tracer: Tracer) -> None:
    """Before Python 3.12. Resuming is a call here, and yielding is a return: the opcode tells.

    ``sys.setprofile`` will not do. Around each event it copies the frame's variables into ``locals()`` and
    back, which undoes what another thread stored in a shared closure meanwhile. A profile function in C has
    no such wrapper. One made by ctypes would swallow Ctrl-C, but the C API has one of the right shape::

        int profile(object, frame, int event, value)     # value is NULL if the frame raised
        int PySequence_SetSlice(object, start, stop, value)   # object[start:stop] = value, or `del` for NULL
    """
    import ctypes
    import threading

    watches, paths = tracer.watches, tracer.project.paths
    displaced: set[int] = set()  # the threads in which a profiler has taken the hook's place

    class Hook:
        def __setitem__(self, where: slice, value: Any) -> None:
            event = where.stop & 0xFF  # a C int, read as a wider one
            if event > RETURN:  # the value is a function in C
                if value is setprofile or (value.__name__ == "enable" and type(value.__self__) is not Module):
                    expect_profiler()
                return
            frame = _getframe(1)
            code = frame.f_code
            watch = watches.get(id(code))
            try:
                if event == CALL:
                    if watch is None and paths.get(code.co_filename) == "":
                        return
                    watch = watch or tracer.adopt(code)
                    if watch is None:
                        tracer.wakes_for(code)
                    elif watch.suspends and was_resumed(frame):
                        return
                    elif watch.calls_to_skip > 0:
                        watch.calls_to_skip -= 1
                    else:
                        tracer.called(watch, frame)
                elif watch is not None and (watch.unfinished or (value is None and not watch.gave_none)):
                    is_yield = watch.suspends and code.co_code[frame.f_lasti] != RETURN_VALUE
                    (tracer.yielded if is_yield else tracer.returned)(watch, frame, value)
            except RecursionError:
                if version_info < (3, 10):
                    raise  # these abort a program that goes deeper after an overflow was caught
            except Exception as error:
                if is_the_programs(error):
                    raise

        def __delitem__(self, _where: slice) -> None:
            frame = _getframe(1)
            if id(frame.f_code) in watches:
                watches[id(frame.f_code)].unfinished.pop(id(frame), None)

    class ThreadHook:
        def __bool__(self) -> bool:
            """A new thread asks this, and would give a hook that is true to ``sys.setprofile``."""
            install(None, None, None)
            return False

        def __call__(self, *_event: object) -> None:
            install(*_event)

    def was_resumed(frame: FrameType) -> bool:
        at = frame.f_lasti
        if version_info < (3, 11):
            return at >= 0
        return frame.f_code.co_code[at : at + 2] != bytes((RESUME, 0))

    def expect_profiler() -> None:
        displaced.add(get_ident())
        if restore not in callbacks:
            callbacks.append(restore)

    def restore(_phase: str, _details: object) -> None:
        """A profiler that finishes leaves no hook. This stays no longer than needed: it can lose a Ctrl-C."""
        current: object = getprofile()
        if current is None or type(current) is Hook:
            install(None, None, None)
            displaced.discard(get_ident())
            if not displaced and callbacks[-1] is restore:
                callbacks.pop()

    # Its three spare arguments let it stand for the hook where a program saves that, and later sets it again.
    prototype = ctypes.PYFUNCTYPE(None, ctypes.c_void_p, *[ctypes.py_object] * 4)
    profile = ctypes.cast(ctypes.pythonapi["PySequence_SetSlice"], ctypes.c_void_p)
    install = partial(prototype(("PyEval_SetProfile", ctypes.pythonapi)), profile, Hook())
    Hook.__call__ = staticmethod(install)  # type: ignore[method-assign]
    threading.setprofile(ThreadHook())
    install(None, None, None)


def start(folder: str) -> None:
    project = Project(folder)
    tracer = Tracer(project)
    monitoring = getattr(sys, "monitoring", None)
    if monitoring is not None:
        start_monitoring(tracer, monitoring)
    else:
        try:
            start_profiling(tracer)
        except (ImportError, AttributeError):  # no ctypes, or no C API; typewright says so afterwards
            return
    project.note("started")
