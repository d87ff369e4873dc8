"""Where the project looks at its own modules, classes and source, and would see what we add to them."""

from __future__ import annotations

import ast
import itertools
from collections.abc import Hashable, Iterator, KeysView
from functools import cached_property

from typewright.annotator.safety.access import Access
from typewright.annotator.safety.origins import Origins
from typewright.annotator.safety.protections import place
from typewright.annotator.safety.remembered import Places, remembered_places
from typewright.annotator.safety.syntax import metaclass_candidates
from typewright.decorators.applied import Decorators
from typewright.index.bodies import ancestors, parent
from typewright.index.index import Index
from typewright.index.mentions import Mention
from typewright.index.symbols import Class, Function, Module, Parameter, Scope, dotted_name, last_name
from typewright.workspace.settings import Settings
from typewright.workspace.workspace import Workspace

_OF_DEFINITIONS = ("isfunction", "ismethod", "isroutine", "isclass")
_LISTERS = ("dir", "vars", "locals", "globals", "getmembers", "getmembers_static")
_KEY_METHODS = frozenset({"get", "pop", "setdefault", "update"})
_ATTRIBUTE_FUNCTIONS = frozenset({"getattr", "setattr", "hasattr", "delattr"})
_ANCESTRY_ATTRIBUTES = ("__bases__", "__base__", "__orig_bases__", "__mro__", "__parameters__", "mro")
_ANCESTRY_FUNCTIONS = ("getmro", "get_original_bases")
_PACKAGE_WALKERS = ("iter_modules", "walk_packages")
_MODULE = Access(of_fields=True, of_module=True)


class Inspections:
    def __init__(self, index: Index, workspace: Workspace) -> None:
        self._index, self._workspace = index, workspace

    @property
    def listed_modules(self) -> KeysView[Scope]:
        """Those whose names are listed, as by ``dir()``. They must gain no name at run time."""
        return self._found[0].keys()

    @property
    def searched_classes(self) -> Places:
        """Where each class's own entries are gone through, special names included."""
        return self._found[1]

    @property
    def ancestry_readers(self) -> Places:
        """Where each class's bases or order of lookup are read."""
        return self._found[2]

    def is_shipped(self, scope: Scope) -> bool:
        """Whether its source text is taken, and so may run without its module's imports."""
        return any(each in self._found[3] for each in (scope, *scope.enclosing()))

    @cached_property
    def _found(self) -> list[Places]:
        search = _Search(self._index.without_installed, self._workspace.settings)
        return remembered_places(self._index, self._workspace, search.everything)


class _Search:
    def __init__(self, index: Index, settings: Settings) -> None:
        self._index, self._settings = index, settings

    def everything(self) -> list[Places]:
        found = [self._listed_modules(), self._searched_classes(), self._ancestry_readers(), self._shipped()]
        self._origins.forget()
        return found

    def _listed_modules(self) -> Places:
        listed: set[Module] = set()
        for scope, node in self._mentions("modules"):
            match outer := parent(node):
                case ast.Subscript(_, ast.Name("__name__"), ast.Load()) if _may_be_listed(outer):
                    listed.update([scope.module] * dotted_name(node).endswith("sys.modules"))
        for scope, node, subject in self._listings:
            if subject:
                found = self._of(scope, subject, _listed_by(node), "listed")
                listed.update(each for each in found if isinstance(each, Module))
                listed.update(self._walked(scope))
            elif isinstance(node, ast.Name) and (node.id == "globals" or scope is scope.module):
                listed.add(scope.module)
        return dict.fromkeys(listed, "")

    def _searched_classes(self) -> Places:
        places: dict[Scope, str] = {}
        for scope, node, subject in self._listings:
            if _skips_special_names(scope, node):
                continue
            if subject:
                classes = self._of(scope, subject, _listed_by(node), "searched")
            else:
                classes = [scope] * (last_name(node) != "globals")
            places |= {each: place(scope, node) for each in classes if isinstance(each, Class)}
        for cls in (cls for module in self._index.modules for cls in module.classes):
            for scope, node in self._namespace_searches(cls):
                places |= dict.fromkeys([cls, *self._index.hierarchy.subclasses(cls)], place(scope, node))
        return places

    def _ancestry_readers(self) -> Places:
        subjects = [
            (scope, node.value)
            for scope, node in self._mentions(*_ANCESTRY_ATTRIBUTES)
            if isinstance(node, ast.Attribute)
        ]
        return {
            each: place(scope, node)
            for scope, node in (*subjects, *self._first_arguments(*_ANCESTRY_FUNCTIONS))
            for each in self._of(scope, node, Access(), "ancestry")
            if isinstance(each, Class)
        }

    def _shipped(self) -> Places:
        subjects = self._first_arguments("getsource", "getsourcelines")
        return {each: "" for scope, node in subjects for each in self._of(scope, node, _MODULE, "shipped")}

    @cached_property
    def _listings(self) -> list[tuple[Scope, ast.expr, ast.expr | None]]:
        """Each ``dir``, ``vars`` or ``__dict__`` that is not asked for one key, with what it is of."""
        listings: list[tuple[Scope, ast.expr, ast.expr | None]] = [
            (scope, node, node.value)
            for scope, node in self._mentions("__dict__")
            if isinstance(node, ast.Attribute) and not _is_used_by_key(node)
        ]
        for scope, node in self._mentions(*_LISTERS):
            call = parent(node)
            if isinstance(call, ast.Call) and call.func is node and not _is_used_by_key(call):
                listings.append((scope, node, call.args[0] if call.args else None))
        return listings

    def _walked(self, scope: Scope) -> Iterator[Module]:
        """The modules of the packages that the scope walks with ``pkgutil``."""
        for call in (each for each in scope.body.calls if last_name(each) in _PACKAGE_WALKERS):
            match call.args[:1]:
                case [ast.Attribute(holder, "__path__")]:
                    packages = self._of(scope, holder, _MODULE, call)
                case [ast.Name("__path__")]:
                    packages = [scope.module]
                case _:
                    packages = []
            prefixes = tuple(f"{each.full_name}." for each in packages)
            yield from (module for module in self._index.modules if module.name.startswith(prefixes))

    def _namespace_searches(self, cls: Class) -> Iterator[Mention]:
        """Where its metaclass goes through the namespace that it is made from."""
        for node in metaclass_candidates(cls):
            metaclass = self._index.resolve(cls.parent, node)
            for owner in self._index.hierarchy.mro(metaclass) if isinstance(metaclass, Class) else ():
                for hook in (each for each in owner.methods if each.name in ("__new__", "__init__")):
                    for name in (each.name for each in hook.arguments[2:3]):
                        uses = filter(_is_gone_through, hook.body.loads.get(name, ()))
                        yield from ((hook, use) for use in uses if not _skips_special_names(hook, use))

    def _mentions(self, *words: str) -> Iterator[Mention]:
        for mentions in (self._index.mentions, self._index.context_mentions):
            yield from (each for word in words for each in mentions.of(word))

    def _first_arguments(self, *functions: str) -> Iterator[Mention]:
        for scope, node in self._mentions(*functions):
            if isinstance(call := parent(node), ast.Call) and call.func is node and call.args:
                yield scope, call.args[0]

    def _of(self, scope: Scope, node: ast.expr, access: Access, purpose: Hashable) -> list[Scope]:
        """Less what an earlier search with that purpose has found."""
        found = self._origins.new_of(scope, node, access, purpose)
        return [each.definition for each in found if not each.is_guess]

    @cached_property
    def _origins(self) -> Origins:
        index, decorated = self._index, dict[Parameter, list[Class | Function]]()
        decorators = Decorators(index, self._settings)
        for definition in (each for module in index.mentions.modules for each in module.definitions()):
            for decorator in decorators.applied_to(definition):
                for parameter in decorator.effect.parameters:
                    decorated.setdefault(parameter, []).append(definition)
        return Origins(index, decorators.effects, decorated)


def _listed_by(lister: ast.expr) -> Access:
    """Of an instance, ``vars`` shows nothing of the class."""
    return Access(of_class=last_name(lister) not in ("vars", "__dict__"), of_module=True, of_namespace=True)


def _is_used_by_key(namespace: ast.expr) -> bool:
    match parent(namespace):
        case ast.Subscript() | ast.Compare(ops=[ast.In() | ast.NotIn()]):
            return True
        case ast.Attribute(attr=method):
            return method in _KEY_METHODS
    return False


def _is_gone_through(namespace: ast.expr) -> bool:
    match parent(namespace):
        case ast.Attribute(attr="items" | "keys" | "values") | ast.For() | ast.comprehension():
            return True
        case ast.Call(ast.Name("list" | "sorted" | "tuple" | "set" | "len" | "iteritems")):
            return True
    return False


def _skips_special_names(scope: Scope, lister: ast.expr) -> bool:
    """Whether only functions or classes are asked for, or names with an underscore are passed over."""
    match parent(lister):
        case ast.Call(_, [_, test]) if last_name(test) in _OF_DEFINITIONS:
            return True
    for outer in itertools.takewhile(lambda each: not isinstance(each, ast.FunctionDef), ancestors(lister)):
        match outer:
            case ast.comprehension(target, _, [test, *_]) | ast.For(target, _, [ast.If(test, _, [])]):
                if isinstance(target, ast.Tuple) and _refuses_containers(
                    scope, test, last_name(target.elts[-1])
                ):
                    return True
    for call in scope.body.calls:
        match call, parent(call):
            case ast.Call(ast.Attribute(_, "startswith"), [ast.Constant("_" | "__")]), (
                ast.UnaryOp(ast.Not()) | ast.If(body=[ast.Continue()])
            ):
                return True
    return False


def _refuses_containers(scope: Scope, test: ast.expr, value: str) -> bool:
    """Whether the test is false where ``value`` is a ``dict`` or a ``tuple``, as each new entry is."""
    match test:
        case ast.BoolOp(ast.And(), parts):
            return any(_refuses_containers(scope, part, value) for part in parts)
        case ast.Call(ast.Name("hasattr"), [ast.Name(tested), ast.Constant(str(name))]) if tested == value:
            return not hasattr({}, name) and not hasattr((), name)
        case ast.Call(ast.Name("isinstance"), [ast.Name(tested), ast.Name(name)]) if tested == value:
            cls = scope.module.bindings.get(name, [None])[-1]
            if isinstance(cls, Class) and not cls.node.keywords:  # an abstract class may claim them
                return set(map(last_name, cls.node.bases)) <= {"object"}
        case ast.Call(_, [ast.Name(tested)]) if tested == value:
            return last_name(test) in (*_OF_DEFINITIONS, "callable")
    return False


def _may_be_listed(module: ast.expr) -> bool:
    """Whether anything but one attribute at a time is asked of the module object."""
    match parent(module):
        case ast.Call(function):
            return last_name(function) not in _ATTRIBUTE_FUNCTIONS
        case ast.Attribute(attr=name) as attribute:
            return name == "__dict__" and not _is_used_by_key(attribute)
    return True
