"""Renders chosen types into a throwaway project, with no planner in between."""

import ast
import subprocess
import sys
import textwrap

from typewright.annotator.model.plan import Edits, Slot, VariableSlot
from typewright.annotator.render.equivalence import require_equivalent
from typewright.annotator.render.renderer import Renderer
from typewright.index.bodies import ancestors
from typewright.index.index import build_index
from typewright.types import Named, literal, union
from typewright.workspace.files import find_files
from typewright.workspace.workspace import open_workspace

DECIMAL, PATH = Named("decimal", "Decimal"), Named("pathlib", "Path")


GUARDED = {"pyproject.toml": "[tool.typewright]\nguard-imports = true\n"}


def choices(*values):
    return union(map(literal, values))


def text(block):
    return textwrap.dedent(block).lstrip("\n")


def variables_of(scope):
    stores = [node for nodes in scope.body.stores.values() for node in nodes]
    stores += [node for node in scope.body.attributes if isinstance(node.ctx, ast.Store)]
    return [
        VariableSlot(scope, statement, node)
        for node in stores
        for statement in ancestors(node)
        if isinstance(statement, ast.Assign) and isinstance(node, ast.Name | ast.Attribute)
    ]


class Bench:
    def __init__(self, root):
        workspace = open_workspace(root)
        self.index = build_index(workspace, find_files(workspace))
        self.renderer = Renderer(self.index, workspace)

    def slot(self, name, module="pkg.m"):
        """``C.f:x`` is the parameter ``x`` of that method."""
        qualname, _, parameter = name.partition(":")
        return Slot(next(f for f in self.index.module(module).functions if f.qualname == qualname), parameter)

    def variable(self, name, module="pkg.m"):
        """``C.f=self.x`` is the first assignment to that target in the method; ``=x`` is the module's."""
        qualname, _, target = name.partition("=")
        scope = next(each for each in self.index.module(module).scopes() if each.qualname == qualname)
        return next(each for each in variables_of(scope) if ast.unparse(each.target) == target)

    def render(self, annotations, module="pkg.m", **more):
        slots = {self.slot(name, module): type_ for name, type_ in annotations.items() if ":" in name}
        variables = {self.variable(name, module): type_ for name, type_ in annotations.items() if "=" in name}
        edits = Edits(slots, variables, **more)
        rendered = self.renderer.render(self.index.module(module), edits)
        require_equivalent(rendered.original, rendered.source, rendered.extended)
        compile(rendered.source.data, module, "exec", dont_inherit=True)
        return rendered

    def write(self, annotations, module="pkg.m", **more):
        source = self.render(annotations, module, **more).source
        source.path.write_bytes(source.data)
        return source.text


def bench(project, source, others=None):
    """``source`` is ``pkg/m.py``."""
    return Bench(project.write({"pkg/__init__.py": "", "pkg/m.py": source, **(others or {})}).root)


def run_module(root, *arguments):
    return subprocess.run([sys.executable, "-m", *arguments], cwd=root, capture_output=True, text=True)


def formatting_faults(root):
    """What ``ruff format`` and the isort rules would change."""
    runs = [
        run_module(root, "ruff", *each, "--diff", "--no-cache")
        for each in (["format"], ["check", "--select=I"])
    ]
    return "".join(done.stdout + done.stderr for done in runs if done.returncode)
