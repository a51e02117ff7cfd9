"""SwiftUI's views and Flutter's widgets: whoever makes one has the framework run its methods."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Final

from waybook.frameworks.detection import note_use
from waybook.frameworks.injection.filing import spelling
from waybook.frameworks.rows import Framework
from waybook.frameworks.uses import class_of
from waybook.model import Score
from waybook.resolve.evaluator import Evaluator
from waybook.resolve.extension import Extension, WatchedCall
from waybook.resolve.facts import Call, Kind, Role
from waybook.resolve.rows import Linked
from waybook.resolve.symbols import Symbol, Unit


class _Widgets(Extension):
    """`methods` has what is run for a class, by the name of its external base."""

    def __init__(self, evaluator: Evaluator, framework: str, methods: Mapping[str, str]) -> None:
        super().__init__(evaluator)
        self._framework = framework
        self._methods = {base: names for bases, names in methods.items() for base in bases.split()}

    def link_calls(self, unit: Unit, calls: Sequence[WatchedCall], linked: Linked) -> None:
        evaluator = self.evaluator
        made = {
            (key[1] if key[2] == "instantiates" else key[1].rpartition(".")[0], site): key[0]
            for key, (_, sites) in linked.edges.items()
            if key[2] in ("instantiates", "calls")  # as of a named constructor
            for site in sites
        }
        for index, step in enumerate(evaluator.steps if made else ()):
            if step.role is not Role.CALL or type(step.expr) is not Call:
                continue
            cls, site = class_of(evaluator.slots[index]), (step.line, step.column)
            if cls is None or not cls.can_be_entity or not (source := made.get((cls.id, site))):
                continue
            for method in evaluator.memo.get(self._run_for, cls) or ():
                linked.edges.pop((source, method.id, "calls", "handoff", None), None)
                linked.add_edge((source, method.id, "calls", "framework", None), Score.INFERRED, [site])
                note_use(linked, self._framework)

    def _run_for(self, cls: Symbol) -> list[Symbol]:
        classes = self.evaluator.classes
        lineage = classes.lineage(cls)
        bases = {spelling(base) for each in lineage.ancestors for base in each.cls.definition.bases}
        bases -= {each.cls.name for each in lineage.ancestors if each.cls.can_be_entity}
        names = {name for base in bases for name in self._methods.get(base, "").split()}
        names |= set(map(self.evaluator.rules.naming.method_key, names))  # a getter has its plain name
        declared = (symbols for name in sorted(names) for _, symbols in classes.holders(cls, name)[:1])
        return [
            each for some in declared for each in some if each.kind is Kind.FUNCTION and each.can_be_entity
        ]


def _framework(name: str, methods: Mapping[str, str]) -> Framework:
    return Framework(name, extension=partial(_Widgets, framework=name, methods=methods))


SWIFT_UI: Final = _framework(
    "SwiftUI",
    {
        "View App Scene Widget Commands ToolbarContent ViewModifier": "body",
        "ButtonStyle PrimitiveButtonStyle LabelStyle ToggleStyle": "makeBody",
        "Shape": "path",
        "UIViewRepresentable NSViewRepresentable": "makeUIView updateUIView makeNSView updateNSView",
        "UIViewControllerRepresentable": "makeUIViewController updateUIViewController",
    },
)
FLUTTER: Final = _framework(
    "Flutter",
    {
        "StatelessWidget HookWidget ConsumerWidget HookConsumerWidget": "build",
        "StatefulWidget ConsumerStatefulWidget": "createState",
        "State ConsumerState": "initState didChangeDependencies didUpdateWidget build dispose",
        "CustomPainter": "paint shouldRepaint",
    },
)
