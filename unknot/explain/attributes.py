"""What happened to the attributes of classes and modules."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from unknot.explain.bodies.pairing import Pairing
from unknot.explain.bodies.renames import Sites, replaced_variables
from unknot.explain.constants import Constant, in_use
from unknot.explain.declarations import compare_declarations
from unknot.explain.equivalences import Equivalences
from unknot.explain.findings import Finding, RefactoringType, finding, mistake
from unknot.explain.matching.programs import Match
from unknot.explain.model import Container, Function, Variable, base_name
from unknot.explain.trees import Form, Node, member


@dataclass(frozen=True)
class Attribute:
    home: Container
    variable: Variable

    @property
    def title(self) -> str:
        return self.home.qualify(self.variable.name)


class Attributes:
    def __init__(
        self, match: Match, pairings: Sequence[Pairing], equivalences: Equivalences
    ) -> None:
        self._match, self._pairings, self._equivalences = match, pairings, equivalences
        self._lost = _only(match.old.containers, match.containers)
        self._gained = _only(match.new.containers, match.origins)
        self.findings: list[Finding] = []
        self.moves: list[tuple[Attribute, Attribute]] = []
        self.accounted: set[Variable] = set()
        """Those that only one side has, for a reason that a refactoring gives."""
        self.accessors: set[Function] = set()
        for old, new in match.containers.items():
            for word, variable in old.attributes.items():
                if word in new.attributes:
                    self._compare(variable, Attribute(new, new.attributes[word]))
        self._renamed()
        self._moved()
        self._extracted()
        self._encapsulated()

    def _compare(self, old: Variable, new: Attribute) -> None:
        if not (old.inferred and new.variable.inferred):
            users = [new.home.code, *new.home.all_functions()]
            self.findings += compare_declarations(
                old, new.variable, "Attribute", new.home.title, users
            )

    def _renamed(self) -> None:
        counts: Counter[tuple[Container, str, str]] = Counter()
        for pairing in self._pairings:
            for (old, new), sites in replaced_variables(pairing).items():
                owner = pairing.old.owner
                home = owner if old.is_field or not pairing.old.name else owner.module
                while not home.attributes and home.parent:
                    home = home.parent
                if old.form is new.form and _is_supported(pairing, old, new, sites):
                    counts[home, old.label, new.label] += len(sites)
        for (home, old_word, new_word), count in counts.most_common():
            now = self._match.containers.get(home)
            if now and (home, old_word) in self._lost and (now, new_word) in self._gained:
                before, after = self._lost.pop((home, old_word)), self._gained.pop((now, new_word))
                places = [before.variable.place], [after.variable.place]
                kind, what = RefactoringType.RENAME_ATTRIBUTE, f"{old_word} to {new_word}"
                self.findings.append(finding(kind, what, *places, now.title))
                self._compare(before.variable, after)
                self._equivalences.renames.add((old_word, new_word))
                if now.annotations or "NamedTuple" in map(base_name, now.bases):
                    self._equivalences.fields.add((old_word, new_word))
            elif now and (now, new_word) in self._gained and now.is_class:
                self._half_renamed(
                    home.attributes.get(old_word), Attribute(now, now.attributes[new_word]), count
                )

    def _half_renamed(self, old: Variable | None, new: Attribute, renamed: int) -> None:
        """Most uses have the new name, but an assignment that was missed keeps the old one."""
        if not old or old.name not in new.home.attributes or old.value != new.variable.value:
            return
        left = [(f, s) for f in new.home.functions for s in f.body.uses.get(member(old.name), ())]
        if 0 < len(left) < renamed and not any(function.is_constructor for function, _ in left):
            del self._gained[new.home, new.variable.name]
            self._equivalences.renames.add((old.name, new.variable.name))
            why = f"elsewhere {old.name} is now {new.variable.name}"
            self.findings += (
                mistake(s.text, why, [old.place], [s.place], f.title) for f, s in left
            )

    def _moved(self) -> None:
        by_name = defaultdict(list)
        for (_, word), attribute in self._gained.items():
            by_name[word].append(attribute)
        links = {(old.owner, new.owner) for old, new in self._match.functions}
        for old in self._lost.values():
            for new in by_name[old.variable.name][:50]:
                if kind := self._kind_of_move(old, new, (old.home, new.home) in links):
                    places = [old.variable.place], [new.variable.place]
                    self.findings.append(finding(kind, f"{old.title} to {new.title}", *places))
                    self._compare(old.variable, new)
                    self.moves.append((old, new))
                    self.accounted |= {old.variable, new.variable}
                    self._equivalences.moved.add(old.variable.name)

    def _kind_of_move(
        self, old: Attribute, new: Attribute, is_linked: bool
    ) -> RefactoringType | None:
        if direction := self._match.direction(old.home, new.home):
            return RefactoringType(f"{direction} Attribute")
        a, b = old.variable, new.variable
        is_declared = not a.inferred or not old.home.is_class or old.home.declares(a)
        is_near = is_linked or (is_declared and old.home in self._match.containers)
        is_same = (a.type, a.value) == (b.type, b.value) and self.accounted.isdisjoint((a, b))
        return RefactoringType.MOVE_ATTRIBUTE if is_near and is_same else None

    def _extracted(self) -> None:
        sides = ((False, self._lost), (True, self._gained))
        free = [
            Constant(each.home, each.variable, is_new)
            for is_new, side in sides
            for each in side.values()
            if each.variable not in self.accounted
        ]
        for constant in in_use(free, self._pairings):
            self.accounted.add(constant.variable)
            self._equivalences.equal.update(constant.replacements)
            self.findings += constant.findings()

    def _encapsulated(self) -> None:
        accessors: dict[tuple[Container, str], list[Function]] = defaultdict(list)
        for function in self._match.added:
            if function.owner in self._match.origins and (word := _accessed(function)):
                accessors[function.owner, word].append(function)
        for (home, word), functions in accessors.items():
            had = self._match.origins[home].attributes
            names = {each.name for each in functions}
            was = next((each for each in (word, *names) if each in had), None)
            if was and word in home.attributes and _is_hidden(had[was], home.attributes[word]):
                places = [home.attributes[word].place, *(each.extent for each in functions)]
                kind = RefactoringType.ENCAPSULATE_ATTRIBUTE
                self.findings.append(finding(kind, word, [had[was].place], places, home.title))
                self.accessors.update(functions)
                self._equivalences.accessors |= dict.fromkeys(names, was)


def _is_supported(pairing: Pairing, old: Node, new: Node, sites: Sites) -> bool:
    """One assignment with another name and another value is no sign of a rename."""
    is_exact = any(
        pairing.mapping.strength[was] == 1 or was.node.substitute({old: new}) == now.node
        for was, now in sites
    )
    return (
        is_exact
        or len(sites) > 1
        or old.label.strip("_") == new.label.strip("_")
        or old not in sites[0][0].binds
    )


def _only(
    containers: Sequence[Container], partners: dict[Container, Container]
) -> dict[tuple[Container, str], Attribute]:
    return {
        (home, word): Attribute(home, variable)
        for home in containers
        for word, variable in home.attributes.items()
        if home not in partners or word not in partners[home].attributes
    }


def _accessed(function: Function) -> str:
    """The attribute of which it is a plain getter or setter."""
    match [each.node for each in function.body.all]:
        case [Node(Form.RETURN, _, (value,))] if value.is_field and not function.parameters:
            return value.label
        case [Node(Form.ASSIGN, "", (target, value))] if target.is_field:
            return target.label if function.parameter_names == [value.label] else ""
    return ""


def _is_hidden(old: Variable, new: Variable) -> bool:
    """It was open to all, and is not now."""
    if old.access:
        return old.access == "public" != new.access
    return new.name.startswith("_") and not old.name.startswith("_")
