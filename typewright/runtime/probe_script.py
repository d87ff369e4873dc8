"""Runs in the target's interpreter, imports modules and writes what they hold as lines of JSON.

It uses the standard library alone and must run on Python 3.8. It is never imported by typewright.
"""

from __future__ import annotations

import dis
import enum
import functools
import importlib
import importlib.machinery
import importlib.util
import inspect
import json
import math
import os
import pkgutil
import re
import sys
import types
from typing import Any, Callable, Iterator  # noqa: UP035

_HEAP_TYPE, _BASE_TYPE = 1 << 9, 1 << 10
_LONGEST_VALUE = 200
_FIELDS = ("member_descriptor", "getset_descriptor", "_tuplegetter")
_MARKERS = {"abstract": "__isabstractmethod__", "final": "__final__"}


def attribute(thing: object, name: str) -> Any:
    """Proxies and lazy objects raise anything when asked for an attribute."""
    try:
        return getattr(thing, name, None)
    except Exception:
        return None


def text_attribute(thing: object, name: str) -> str:
    value = attribute(thing, name)
    return value if type(value) is str else ""


def is_a(value: object, *classes: Any) -> bool:
    """``isinstance`` without asking the value for its ``__class__``, which wakes lazy objects."""
    return any(cls in type(value).__mro__ for cls in classes)


def is_enum(cls: type) -> bool:
    return enum.Enum in cls.__mro__ or "__entries" in vars(cls)


def is_literal(value: Any, depth: int = 0) -> bool:
    kind = type(value)
    if kind in (tuple, list, dict):
        items = [*value, *value.values()] if kind is dict else value
        return depth < 3 and len(items) < 20 and all(is_literal(item, depth + 1) for item in items)
    if kind in (int, float):
        return bool(abs(value) < 2**200 if kind is int else math.isfinite(value))
    return value is None or kind is bool or (kind in (str, bytes) and len(value) < _LONGEST_VALUE)


def value_text(value: object) -> str:
    if is_literal(value):
        return repr(value)
    name = text_attribute(value, "name") if is_enum(type(value)) else ""
    return f"{type(value).__name__}.{name}" if name.isidentifier() else "..."


def type_name(cls: type) -> str:
    home = text_attribute(cls, "__module__")
    return cls.__qualname__ if home == "builtins" else f"{home}.{cls.__qualname__}"


def class_names(value: object) -> list[str]:
    return [f"{text_attribute(cls, '__module__')}.{cls.__qualname__}" for cls in type(value).__mro__]


def annotation_text(annotation: Any) -> str:
    if annotation is inspect.Parameter.empty:
        return ""
    if is_a(annotation, str):
        return str(annotation)
    return type_name(annotation) if is_a(annotation, type) else repr(annotation)


def signatures(function: Any) -> dict[str, Any]:
    """One of ``texts`` (nanobind), ``docstring`` (pybind11) and ``parameters``, where it tells."""
    if type(function).__name__ in ("nb_func", "nb_method"):
        overloads = attribute(function, "__nb_signature__") or ()
        doc = "\n\n".join(dict.fromkeys(entry[1] for entry in overloads if entry[1]))
        return {"texts": [with_defaults(entry[0], entry[2]) for entry in overloads], "doc": doc}
    record = type(attribute(function, "__self__")).__name__
    if is_a(function, types.BuiltinFunctionType) and (record == "PyCapsule" or "pybind11" in record):
        return {"docstring": [function.__name__, function.__doc__ or ""]}
    try:
        signature = inspect.signature(function)
        parameters = [
            [
                p.name,
                int(p.kind),
                annotation_text(p.annotation),
                "" if p.default is p.empty else value_text(p.default),
                [] if p.default is p.empty else class_names(p.default),
            ]
            for p in signature.parameters.values()
        ]
        found = {"parameters": parameters, "returns": annotation_text(signature.return_annotation)}
    except Exception:
        found = {}
    return {**found, "doc": text_attribute(function, "__doc__")}


def with_defaults(text: str, defaults: Any) -> str:
    """nanobind marks the place of each default object with ``\\N``, or of its description with ``\\=N``."""

    def default(found: re.Match[str]) -> str:
        value = defaults[int(found.group(2))]
        return str(value) if found.group(1) else value_text(value)

    return re.sub(r"\\(=?)(\d+)", default, text) if defaults else text


def layers(function: Any) -> Iterator[Any]:
    """The function and those that it wraps."""
    for _ in range(20):
        if function is None:
            return
        yield function
        function = attribute(function, "__wrapped__")


def is_async(function: Any) -> bool | None:
    chain = list(layers(function))
    if not all(is_a(f, types.FunctionType) or type(f).__name__.startswith("cython_function") for f in chain):
        return None
    answers = {inspect.iscoroutinefunction(f) for f in chain}
    return answers.pop() if len(answers) == 1 else None


def function_traits(raw: Any, function: Any) -> list[str]:
    """``raw`` is as the class holds it: a property or a class method may carry a marker itself."""
    traits = [t for t, name in _MARKERS.items() if any(attribute(f, name) is True for f in (raw, function))]
    is_generator = any(
        is_a(f, types.FunctionType) and inspect.isasyncgenfunction(f) for f in layers(function)
    )
    traits += ["compiled"] * (
        function is not None and not is_a(function, types.FunctionType, types.MethodType)
    )
    return traits + ["async-generator"] * is_generator + ["slot"] * is_a(raw, types.WrapperDescriptorType)


def transform(thing: object) -> dict[str, Any]:
    """What ``dataclass_transform`` recorded on this very class or function, and not on a base."""
    record = (attribute(thing, "__dict__") or {}).get("__dataclass_transform__")
    if type(record) is not dict:
        return {}
    given = {**record, **record.get("kwargs", {})}  # `frozen_default` is a mere keyword in Python 3.11
    specifiers = [
        f"{text_attribute(each, '__module__')}.{text_attribute(each, '__qualname__')}"
        for each in given.get("field_specifiers", ())
    ]
    switches = {name: value for name, value in given.items() if type(value) is bool}
    return {"transform": {"switches": switches, "field_specifiers": specifiers}}


def unwrapped(method: Any) -> Any:
    is_wrapper = is_a(method, staticmethod, classmethod) or type(method).__name__ == "instancemethod"
    return method.__func__ if is_wrapper else method


def is_function(value: object) -> bool:
    routines = (types.FunctionType, types.BuiltinFunctionType, types.MethodType)
    is_routine = is_a(value, *routines) or type(value).__name__ == "nb_func"
    return is_routine or (callable(value) and hasattr(type(value), "__get__"))


class Describer:
    """Classes are described once, however many names lead to them, and are referred to by key."""

    def __init__(self) -> None:
        self.keys: dict[int, tuple[str, type]] = {}
        self.waiting: list[type] = []

    def key(self, cls: type) -> str:
        if id(cls) not in self.keys:
            self.keys[id(cls)] = str(len(self.keys)), cls
            self.waiting.append(cls)
        return self.keys[id(cls)][0]

    def new_classes(self) -> dict[str, Any]:
        described = {}
        while self.waiting:
            cls = self.waiting.pop()
            described[self.key(cls)] = self.a_class(cls)
        return described

    def value(self, value: Any, in_full: bool = True) -> dict[str, Any]:
        if is_a(value, types.ModuleType):
            return {"kind": "module", "target": text_attribute(value, "__name__")}
        if is_a(value, type):
            home = text_attribute(value, "__module__")
            return {"kind": "class", "home": home, "target": self.key(value) if in_full else ""}
        if is_function(value):
            traits = function_traits(value, value) if in_full else []
            details = {"async": is_async(value), "traits": traits, **signatures(value)} if in_full else {}
            home = text_attribute(value, "__module__")
            return {"kind": "function", "home": home, **details, **transform(value)}
        entry: dict[str, Any] = {
            "kind": "variable",
            "annotation": type_name(type(value)),
            "value": value_text(value),
        }
        entry["classes"] = class_names(value) if in_full else []
        return (
            {**entry, "traits": ["callable"], **signatures(value)} if in_full and callable(value) else entry
        )

    def member(self, raw: Any) -> dict[str, Any]:
        sort = type(raw).__name__
        if is_a(raw, property, functools.cached_property) or is_a(attribute(raw, "__func__"), property):
            getter = attribute(raw, "fget")
            is_static = "static" in sort or is_a(raw, classmethod)
            writable = attribute(raw, "fset") is not None if is_a(raw, property) else None
            entry: dict[str, Any] = {
                "kind": "property",
                "writable": writable,
                "binding": "static" if is_static else "instance",
                "traits": function_traits(raw, getter or attribute(raw, "func")),
            }
            if attribute(raw, "fdel") is not None:
                entry["traits"].append("deletable")
            return {**entry, **(signatures(unwrapped(getter)) if getter else {})}
        function = unwrapped(raw)
        if is_function(function) and not is_a(function, type):
            binds = hasattr(type(raw), "__get__") and not is_a(raw, staticmethod, types.MethodType)
            is_class = is_a(raw, classmethod) or sort == "classmethod_descriptor"
            return {
                **self.value(function),
                "binding": "class" if is_class else "instance" if binds else "static",
                "traits": function_traits(raw, function),
            }
        if sort in _FIELDS or (hasattr(type(raw), "__get__") and not is_a(raw, type)):
            return {"kind": "descriptor" if sort in _FIELDS else "opaque"}
        return self.value(raw)

    def a_class(self, cls: type) -> dict[str, Any]:
        own = dict(vars(cls))
        members = {n: safely(self.member, raw) for n, raw in own.items() if type(n) is str}
        traits = ["native"] * (not cls.__flags__ & _HEAP_TYPE or is_bound_class(cls))
        traits += ["final"] * (not cls.__flags__ & _BASE_TYPE) + ["open"] * has_instance_dict(cls)
        traits += ["bound"] * is_bound_class(cls)
        if is_enum(cls):
            traits.append("enum")
            for name, item in dict(attribute(cls, "__members__") or {}).items():
                number = item.value if is_a(item, enum.Enum) else int(item)
                members[name] = {"kind": "variable", "value": value_text(number), "traits": ["enum-member"]}
                members[name]["classes"] = class_names(item)[:-1] + class_names(number)
        if "__new__" in own or "__init__" in own:
            members.update(documented_constructor(cls))
        values = {name for name, member in members.items() if member["kind"] == "variable"}
        for name in annotated_names(cls):
            members.setdefault(name, {"kind": "descriptor", "traits": ["annotated"]})
        return {
            "name": cls.__qualname__,
            "home": text_attribute(cls, "__module__"),
            "doc": text_attribute(cls, "__doc__"),
            "bases": [self.key(base) for base in cls.__bases__],
            "ancestors": [self.key(base) for base in cls.__mro__[1:]],
            "members": members,
            "mentions": sorted({name for raw in own.values() for name in mentioned(raw)}),
            "stores": sorted({name for raw in own.values() for name in stored(raw, values)}),
            "metaclass": self.key(type(cls)),
            "slots": slot_names(own.get("__slots__")),
            "traits": traits,
            **transform(cls),
        }


def documented_constructor(cls: type) -> dict[str, Any]:
    """PyO3 and Argument Clinic give the parameters for the class, and ``(*args, **kwargs)`` for its slots."""
    name = "__init__" if "__init__" in vars(cls) else "__new__"
    is_compiled = is_a(vars(cls)[name], types.WrapperDescriptorType, types.BuiltinFunctionType)
    found = signatures(cls) if is_compiled and text_attribute(cls, "__text_signature__") else {}
    if "parameters" not in found:
        return {}
    found["parameters"].insert(0, ["self", 0, "", "", []])
    return {
        name: {**found, "kind": "function", "binding": "instance", "traits": ["slot", "compiled"], "doc": ""}
    }


def slot_names(slots: Any) -> list[str] | None:
    if type(slots) is str:
        return [slots]
    return (
        [name for name in slots if type(name) is str]
        if is_a(slots, tuple, list, dict, set, frozenset)
        else None
    )


def safely(describe: Callable[..., dict[str, Any]], *arguments: Any) -> dict[str, Any]:
    try:
        return describe(*arguments)
    except Exception:
        return {"kind": "opaque"}


def is_bound_class(cls: type) -> bool:
    """Whether a binding generator made the class itself, and not only one of its bases."""
    kin = (*type(cls).__mro__, *cls.__mro__[1:])  # a library may replace the metaclass
    if not any(each.__name__.startswith(("pybind11_type", "pybind11_object", "nb_type")) for each in kin):
        return False
    sorts = {type(raw).__name__ for raw in vars(cls).values()}
    is_python = "function" in sorts and sorts.isdisjoint(("instancemethod", "nb_method"))
    return not (has_instance_dict(cls) and is_python)


def has_instance_dict(cls: type) -> bool:
    return bool(attribute(cls, "__dictoffset__")) or any("__dict__" in vars(base) for base in cls.__mro__)


def annotated_names(cls: type) -> list[str]:
    annotations = vars(cls).get("__annotations__") or attribute(cls, "__annotations__")
    return [name for name in annotations if type(name) is str] if type(annotations) is dict else []


def method_code(raw: object) -> Iterator[types.CodeType]:
    functions = [raw.fget, raw.fset] if isinstance(raw, property) else [unwrapped(raw)]
    for function in functions:
        for layer in layers(function) if is_a(function, types.FunctionType) else ():
            if is_a(attribute(layer, "__code__"), types.CodeType):
                yield layer.__code__


def mentioned(raw: object) -> Iterator[str]:
    """The attribute and global names in a method's code: an instance attribute is set under one of them."""
    return (name for code in method_code(raw) for name in code.co_names)


def stored(raw: object, candidates: set[str]) -> Iterator[str]:
    """Those of the attributes that a method assigns."""
    for code in method_code(raw):
        if not candidates.isdisjoint(code.co_names):  # disassembling is slow
            yield from (each.argval for each in dis.get_instructions(code) if each.opname == "STORE_ATTR")


def is_imported(value: Any, module: Any) -> bool:
    """Whether a native module only imports this class or function. ``__module__`` alone may be rewritten."""
    home, name = sys.modules.get(text_attribute(value, "__module__")), text_attribute(value, "__name__")
    if home is None or home is module or attribute(home, name) is not value:
        return False
    if text_attribute(home, "__name__").partition(".")[0] != module.__name__.partition(".")[0]:
        return True
    if is_native(home):
        return bool(text_attribute(home, "__file__"))
    try:
        with open(home.__file__ or "", "rb") as stream:
            return re.search(rb"\b(class|def)\s+%b\b" % re.escape(name.encode()), stream.read()) is not None
    except (OSError, AttributeError):
        return False


def own_file(module: types.ModuleType) -> str:
    """pybind11 gives a submodule the ``__file__`` of its parent, even of a Python package."""
    file = text_attribute(module, "__file__")
    parent = sys.modules.get(text_attribute(module, "__name__").rpartition(".")[0])
    return "" if file.endswith(".py") and file == text_attribute(parent, "__file__") else file


def is_native(module: types.ModuleType) -> bool:
    if file := own_file(module):
        return file.endswith(tuple(importlib.machinery.EXTENSION_SUFFIXES))
    return "__path__" not in vars(module)


def embedded_modules(module: types.ModuleType) -> list[str]:
    """A native module's submodules, which have no spec of their own, and may lack a part of their name."""
    return [
        name
        for name, value in list(vars(module).items())
        if is_a(value, types.ModuleType)
        and vars(value).get("__spec__") is None
        and value is not module
        and f".{module.__name__}.{name}".endswith("." + text_attribute(value, "__name__"))
    ]


def names_behind(module: object) -> tuple[str, ...]:
    """The names in a module's code, where it put a proxy in its own place in ``sys.modules``."""
    file = text_attribute(module, "__file__")
    if not file.endswith(".py") or not hasattr(type(module), "__getattr__"):
        return ()
    try:
        with open(file, "rb") as stream:
            return compile(stream.read(), file, "exec", dont_inherit=True).co_names
    except (OSError, SyntaxError, ValueError):
        return ()


def describe(describer: Describer, module: Any, wanted: list[str] | None) -> dict[str, Any]:
    """The wanted names (None: all of them) in full, and the others in outline."""
    exported = attribute(module, "__all__")
    exported = [n for n in exported if type(n) is str] if type(exported) in (list, tuple) else None
    values = {name: value for name, value in vars(module).items() if type(name) is str}
    in_full = {*values, *(exported or ()), *names_behind(module)} if wanted is None else set(wanted)
    members = {name: safely(describer.value, value, name in in_full) for name, value in values.items()}
    for name in sorted(in_full - set(values)):  # a module's __getattr__ may supply it
        try:
            members[name] = safely(describer.value, getattr(module, name))
        except AttributeError:
            pass
        except Exception:
            members[name] = {"kind": "opaque"}
    for name, value in values.items() if is_native(module) else ():
        if members[name]["kind"] in ("class", "function") and is_imported(value, module):
            members[name]["traits"] = [*members[name].get("traits", ()), "imported"]
    on_disk = pkgutil.iter_modules(values["__path__"]) if values.get("__path__") else ()
    return {
        "members": members,
        "exported": exported,
        "file": own_file(module),
        "native": is_native(module),
        "submodules": sorted({*(info.name for info in on_disk), *embedded_modules(module)}),
        "classes": describer.new_classes(),
    }


def load(name: str, say: Callable[..., None], loaded: dict[str, Any]) -> Any:
    """The module, or None once it has been said why not."""
    if name not in loaded:
        parent_name, _, last = name.rpartition(".")
        parent = load(parent_name, say, loaded) if parent_name else sys
        loaded[name] = None
        if parent is None:
            return None
        say(at=name)
        try:
            loaded[name] = importlib.import_module(name)
        except BaseException as error:
            absent = isinstance(error, ModuleNotFoundError) and error.name == name
            if absent and parent_name and is_a(attribute(parent, last), types.ModuleType):
                loaded[name] = getattr(parent, last)
            else:
                say(failed=name, cause=f"{type(error).__name__}: {error}", absent=absent)
    return loaded[name]


def locations(name: str) -> list[str]:
    """A top-level package's folders, or a lone module's file, found without running it."""
    try:
        spec = importlib.util.find_spec(name)
    except (ImportError, ValueError):
        return []
    if spec is not None and spec.submodule_search_locations is not None:
        return list(spec.submodule_search_locations)
    return [spec.origin] if spec is not None and spec.has_location and spec.origin else []


def main() -> None:
    with open(sys.argv.pop(), encoding="utf-8") as stream:
        request = json.load(stream)
    sys.path[:0] = request["roots"]
    answers = os.open(request["answers"], os.O_WRONLY | os.O_APPEND)
    write, dumps, leave, process = os.write, json.dumps, os._exit, os.getpid()  # imports may patch them

    def say(**answer: object) -> None:
        if os.getpid() != process:  # an import forked
            leave(0)
        data = dumps(answer).encode() + b"\n"
        while data:
            data = data[write(answers, data) :]

    found = {name: locations(name) for name in request["locate"]}
    suffixes = importlib.machinery.EXTENSION_SUFFIXES
    say(path=sys.path, version=sys.version_info[:3], platform=sys.platform, found=found, suffixes=suffixes)
    describer = Describer()
    loaded: dict[str, Any] = {}
    queue = list(request["modules"].items())
    for name, wanted in queue:
        module = load(name, say, loaded)
        if module is not None:
            say(at=name)
            say(module=name, **describe(describer, module, wanted))
            is_first_name = sum(each is module for each in loaded.values()) == 1  # or else, a cycle
            if wanted is None and is_first_name:  # an extension may also fill its Python package
                children = [c for c in embedded_modules(module) if type(vars(module)[c]) is types.ModuleType]
                queue += [(f"{name}.{child}", None) for child in children]
    say(done=True, imported=[name for name in list(sys.modules) if type(name) is str])
    leave(0)  # threads and exit handlers of the imported code must not keep the run waiting


if __name__ == "__main__":
    main()
