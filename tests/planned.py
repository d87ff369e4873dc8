"""Plans a small package in process, without a checker, and describes the outcome."""

from typewright.annotator.kwargs.declared import TypedDicts
from typewright.annotator.model.corrections import Corrections
from typewright.annotator.model.plan import Slot
from typewright.annotator.render.renderer import Renderer
from typewright.annotator.solve.planner import Planner
from typewright.index.index import build_index
from typewright.types.printing import describe
from typewright.workspace.workspace import open_workspace


class Planned:
    def __init__(self, project, files, **options):
        files = {"pkg/m.py": files} if isinstance(files, str) else files
        project.write({"pkg/__init__.py": "", **files})
        workspace = open_workspace([project.root / "pkg"])
        self.index = build_index(
            workspace, [project.root / "pkg" / "__init__.py"], installed_types=True, context=True
        )
        assert not self.index.failures
        self.renderer = Renderer(self.index, workspace)
        self.planner = Planner(
            self.index,
            workspace,
            self.index.modules,
            can_spell=self.renderer.can_spell,
            can_annotate=self.renderer.can_annotate,
            generic_obstacle=self.renderer.generic_obstacle,
            **options,
        )
        self.plan = self.planner.plan(Corrections())

    def slot(self, name):
        [function] = [f for module in self.index.modules for f in module.functions if f.qualname == name]
        return Slot(function, function.node.args.kwarg.arg)

    def typed_dict(self, name="f"):
        slot = self.slot(name)
        assert slot in self.plan.decisions, self.plan.bare[slot]
        return self.plan.decisions[slot].type.args[0]

    def declaration(self, named):
        declared = self.plan.declarations.get(self.index.module(named.module), ())
        return next((each for each in declared if each.name == named.name), None)

    def keys(self, name="f"):
        return {key.name: key for key in self._keys_of(self.typed_dict(name))}

    def _keys_of(self, named):
        if declaration := self.declaration(named):
            return [*(key for base in declaration.bases for key in self._keys_of(base)), *declaration.keys]
        existing = TypedDicts(self.index, self.planner.knowledge.annotations)
        return [field.key for field in existing.of(self.index.find(named.full_name)).fields.values()]

    def outline(self, name="f"):
        """The keys in order of name; `!` marks a required one."""
        return " ".join(key.name + "!" * key.required for _, key in sorted(self.keys(name).items()))

    def types(self, name="f"):
        return {key.name: describe(key.type) for key in self.keys(name).values()}

    def why_open(self, name="f"):
        slot = self.slot(name)
        assert slot not in self.plan.decisions, self.outline(name)
        return self.plan.bare[slot].reason

    def drift(self):
        return [found for found in self.planner.findings(self.plan) if found.code == "kwargs-drift"]

    def write(self):
        for module, edits in self.plan.edits().items():
            module.path.write_bytes(self.renderer.render(module, edits).source.data)
