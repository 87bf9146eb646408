"""A kinetic model ready to be sampled, and the conditions that change its reactions."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from math import inf
from typing import Self

from nia.core.errors import listed, require, unknown
from nia.core.notes import Note
from nia.simulate.pathway import Pathway

# {"reaction": "PGE2 -> 15k_PGE2", "V": 1000}: a reaction, and factors on its constants.
Change = Mapping[str, str | float]
Conditions = Mapping[str, Sequence[Change]]


@dataclass(frozen=True)
class Reaction:
    id: str
    name: str
    substrates: tuple[str, ...]
    products: tuple[str, ...]
    constants: dict[str, str]  # from the name in its rate law to the parameter's id

    @property
    def equation(self) -> str:
        return f"{' + '.join(self.substrates)} -> {' + '.join(self.products)}".strip()


@dataclass(frozen=True, eq=False)
class KineticModel:
    """Equations as SBML, with what varies between samples and what is measured.

    Each sample multiplies every parameter in `varied` by its own uniform draw within `spread`.
    """

    name: str
    sbml: str
    reactions: tuple[Reaction, ...]
    varied: tuple[str, ...]
    measured: dict[str, str]  # from species id to feature name
    network: Pathway
    spread: float
    time: float  # when a time course is read, unless the simulator says otherwise
    initialising: tuple[str, ...] = ()  # parameters that initial assignments read
    compiled_in: tuple[str, ...] = ()  # parameters that only a newly compiled model follows
    burn_in: float = 0.0  # samples start from the mean state of an unchanged pool at this time
    conditions: dict[str, dict[str, float]] = field(default_factory=dict)  # factors by parameter
    notes: tuple[Note, ...] = ()

    def __post_init__(self) -> None:
        require(0 < self.spread < 1, f"spread must lie between 0 and 1, not {self.spread}.")
        require(0 < self.time < inf, f"time must be above 0, not {self.time}.")
        require(0 <= self.burn_in < inf, f"burn_in must be 0 or more, not {self.burn_in}.")

    def with_conditions(self, conditions: Conditions) -> Self:
        """The model in several states, each a list of changes. `rate` scales a whole reaction.

        `model.with_conditions({"control": [], "treated": [{"reaction": "A -> B", "rate": 3}]})`
        """
        return replace(self, conditions={k: self._factors(v) for k, v in conditions.items()})

    def reaction(self, name: str) -> Reaction:
        """The reaction with this id, name or equation. Spaces and letter case do not matter."""
        named = [r for r in self.reactions if name in (r.id, r.name, r.equation)] or [
            r for r in self.reactions if _fold(name) in map(_fold, (r.id, r.name, r.equation))
        ]
        if not named:
            labels = (label for r in self.reactions for label in (r.equation, r.name) if label)
            raise unknown("reaction", name, dict.fromkeys(labels))
        require(
            len(named) == 1,
            f"'{name}' fits {len(named)} reactions. Use an id: {listed(r.id for r in named)}.",
        )
        return named[0]

    def _factors(self, changes: Sequence[Change]) -> dict[str, float]:
        factors: dict[str, float] = {}
        for change in changes:
            require(
                "reaction" in change and len(change) > 1,
                f"A change names a reaction and a factor, as in {{reaction: A -> B, rate: 0.5}}; "
                f"found {dict(change)}.",
            )
            reaction = self.reaction(str(change["reaction"]))
            for constant, factor in change.items():
                if constant == "reaction":
                    continue
                if constant not in reaction.constants:
                    raise unknown(f"constant of {reaction.equation}", constant, reaction.constants)
                require(
                    not isinstance(factor, str) and 0 <= factor < inf,
                    f"The factor on {constant} must be a number, 0 or more, not {factor!r}.",
                )
                parameter = reaction.constants[constant]
                factors[parameter] = factors.get(parameter, 1.0) * float(factor)
        return factors


def _fold(name: str) -> str:
    return "".join(name.replace("→", "->").split()).casefold()
