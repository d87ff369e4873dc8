"""Verification of a plan that the test dictates, so that no source of evidence has put it right first.

A comment on a ``def`` line holds the plan: ``# x: int; return: str``. ``=> TYPE`` or ``=> bare`` after a type
says what verification must make of it. Before a name, ``?`` gives it the least trusted evidence, ``~`` low
confidence and ``!`` high. A comment such as ``# planned: int`` on an assignment plans the variable's type.
"""

import ast
import re
from dataclasses import dataclass

from typewright.annotator.documented.knowledge import Knowledge
from typewright.annotator.evidence.sources import SOURCES
from typewright.annotator.model.plan import Bare, Confidence, Decision, Plan, Slot, VariableSlot, slots_of
from typewright.annotator.render.renderer import Renderer
from typewright.annotator.safety.readers import OffLimits
from typewright.annotator.solve.correcting import corrected
from typewright.annotator.solve.selection import Selection
from typewright.annotator.solve.solver import Solver
from typewright.annotator.verify.verifier import Verified, Verifier
from typewright.index.index import build_index
from typewright.types.printing import describe
from typewright.workspace.files import find_files
from typewright.workspace.source import quoted_expression
from typewright.workspace.workspace import open_workspace

_ENTRY = re.compile(r"([?~!]?)(\w+): (.+?)(?: => (.+))?")
_CONFIDENCE = {"~": Confidence.LOW, "!": Confidence.HIGH}


class ScriptedPlanner:
    def __init__(self, index, workspace, targets, renderer):
        self.knowledge = Knowledge(index, workspace.settings, renderer.can_spell)
        self.off_limits, self.selection = OffLimits(index, workspace), Selection()
        self.can_annotate = renderer.can_annotate
        self.solver = Solver(self.knowledge, (), Confidence.LOW)  # it has no source, and is never settled
        self.proposals, self.wanted = {}, {}
        for function in (function for module in targets for function in module.functions):
            bare = [slot for slot in slots_of(function) if slot.annotation is None]
            self.knowledge.slots.open.update(dict.fromkeys(bare))
            line = function.module.source.lines[function.node.lineno - 1].rstrip()
            for entry in filter(None, line.rpartition("  # ")[2].split("; ") if "  # " in line else ()):
                if (found := _ENTRY.fullmatch(entry)) and (slot := Slot(function, found[2])) in bare:
                    type_ = self.knowledge.annotations.read(function.module, quoted_expression(found[3]))
                    self.proposals[slot] = Decision(
                        type_,
                        SOURCES[-1 if found[1] == "?" else 0],
                        "scripted",
                        _CONFIDENCE.get(found[1], Confidence.MEDIUM),
                    )
                    self.wanted[slot] = found[4] or describe(type_)

        self.variables = {}
        for scope in (scope for module in targets for scope in module.scopes()):
            for node in scope.node.body:
                _, _, text = scope.module.source.lines[node.lineno - 1].partition("  # planned: ")
                if text and isinstance(node, ast.Assign):
                    type_ = self.knowledge.annotations.read(scope.module, quoted_expression(text.strip()))
                    self.variables[VariableSlot(scope, node, node.targets[0])] = Decision(
                        type_, "variables", "scripted"
                    )

    def plan(self, corrections):
        variables = self.variables | corrections.variables
        plan = Plan(variables={slot: each for slot, each in variables.items() if isinstance(each, Decision)})
        for slot, proposal in self.proposals.items():
            outcome = corrected(self.knowledge, slot, proposal, corrections)
            (plan.bare if isinstance(outcome, Bare) else plan.decisions)[slot] = outcome
        for slot in list(self.knowledge.slots.planned):
            self.knowledge.slots.unlearn(slot)
        for slot, decision in plan.decisions.items():
            self.knowledge.slots.learn(slot, decision.type)
        return plan


@dataclass
class Result:
    verified: Verified
    planner: ScriptedPlanner

    def outcome(self, slot):
        decision = self.verified.plan.decisions.get(slot)
        return describe(decision.type) if decision else "bare"

    def surprises(self):
        """Each slot that did not end as its comment says."""
        return {
            f"{slot.function.qualname}: {slot.name}": (self.outcome(slot), wanted)
            for slot, wanted in self.planner.wanted.items()
            if self.outcome(slot) != wanted
        }

    def reason(self, qualname, name):
        plan = self.verified.plan
        verdicts = {**plan.bare, **plan.decisions}
        return next(
            v.reason for s, v in verdicts.items() if (s.function.qualname, s.name) == (qualname, name)
        )

    def text(self, file_name):
        return next(r.source.text for m, r in self.verified.rendered.items() if m.path.name == file_name)

    def flagged(self):
        """The lines that have a finding, without comments or indentation."""
        sources = {module.path.name: rendered.source for module, rendered in self.verified.rendered.items()}
        lines = (sources[f.path.rpartition("/")[2]].lines[f.line - 1] for f in self.verified.findings)
        return {line.partition("#")[0].strip() for line in lines}

    def write(self):
        for module, rendered in self.verified.rendered.items():
            module.path.write_bytes(rendered.source.data)


def verify(*paths, **flags):
    workspace = open_workspace(paths, **flags)
    files = find_files(workspace, (".py",))
    index = build_index(workspace, files, context=True)
    targets = [index.by_path[path] for path in files if path in index.by_path]
    renderer = Renderer(index, workspace)
    with Verifier(workspace, index, targets) as verifier:
        planner = ScriptedPlanner(index, workspace, targets, renderer)
        return Result(verifier.verify(planner, renderer), planner)
