"""The constants of an SBML model: making each one settable, and choosing those that vary."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from typing import Any

from nia.core.errors import require, unknown
from nia.simulate.model import Reaction

Sbml = Any  # libSBML has no type information
_FACTOR = "factor on the whole rate"


def promote(model: Sbml, reaction: Sbml, taken: set[str]) -> dict[str, str]:
    """Make a reaction's local parameters global, and put a factor `rate` on its law.

    Returns each of its constants' ids, by the name in the law.
    """
    import libsbml

    def add(name: str, value: float) -> str:
        identifier = f"{reaction.id}_{name}"
        while identifier in taken:
            identifier += "_"
        taken.add(identifier)
        parameter = model.createParameter()
        parameter.setId(identifier)
        parameter.setValue(value)
        parameter.setConstant(True)
        return identifier

    law = reaction.getKineticLaw()
    constants = {s: s for s in _symbols([law.getMath()]) if _is_constant(model, s)}
    while law.getNumParameters():
        local = (law.removeLocalParameter if model.getLevel() > 2 else law.removeParameter)(0)
        require(local.isSetValue(), f"The constant {local.id} of {reaction.id} has no value.")
        constants[local.id] = add(local.id, local.value)
        law.renameSIdRefs(local.id, constants[local.id])
    factor = "rate"
    while factor in constants:  # the law has a constant of that name
        factor += "_"
    constants[factor] = add(factor, 1.0)
    model.getParameter(constants[factor]).setName(_FACTOR)
    product = libsbml.ASTNode(libsbml.AST_TIMES)
    product.addChild(libsbml.parseL3Formula(constants[factor]))
    product.addChild(law.getMath().deepCopy())
    law.setMath(product)
    return constants


def varied(
    model: Sbml, reactions: Sequence[Reaction], vary: Sequence[str] | None, fixed: Sequence[str]
) -> tuple[str, ...]:
    local = {parameter: name for r in reactions for name, parameter in r.constants.items()}
    aliases = {
        p.id: (p.id, p.name, local.get(p.id, ""))
        for p in model.parameters
        if p.name != _FACTOR and _is_constant(model, p.id)
    }
    held = set(matching(fixed, aliases, "constant"))
    if vary is None:
        held |= _structural(model)
    chosen = aliases if vary is None else matching(vary, aliases, "constant")
    free = tuple(p for p in chosen if p not in held and model.getParameter(p).value != 0)
    require(free, "No constant varies, so all samples would be alike. Check vary and fixed.")
    return free


def initialising(model: Sbml) -> tuple[str, ...]:
    """The constants on which an initial assignment rests, directly or through rules."""
    reached = _reached(model, (assignment.getMath() for assignment in model.initial_assignments))
    return tuple(s for s in reached if _is_constant(model, s))


def compiled_in(model: Sbml) -> tuple[str, ...]:
    """The constants whose later change libRoadRunner does not pass on to the model's start.

    They set a compartment's size or a stoichiometry, or a rate that an initial value reads.
    """
    parts = [part for r in model.reactions for part in (*r.reactants, *r.products)]
    sized = [element.getId() for element in (*model.compartments, *parts) if element.isSetId()]
    starts = _reached(model, (assignment.getMath() for assignment in model.initial_assignments))
    rates = [symbol for symbol in starts if model.getReaction(symbol)]
    formulas = [formula for symbol in (*sized, *rates) for formula in _definitions(model, symbol)]
    formulas += [p.getStoichiometryMath().getMath() for p in parts if p.isSetStoichiometryMath()]
    return tuple(s for s in _reached(model, formulas) if _is_constant(model, s))


def _reached(model: Sbml, formulas: Iterable[Sbml]) -> list[str]:
    """The symbols in `formulas`, in the formulas that give those their first value, and so on."""
    reached = list(dict.fromkeys(_symbols(formulas)))
    for symbol in reached:
        further = dict.fromkeys(_symbols(_definitions(model, symbol)))
        reached += [s for s in further if s not in reached]
    return reached


def _definitions(model: Sbml, symbol: str) -> list[Sbml]:
    reaction = model.getReaction(symbol)
    owners = [model.getAssignmentRuleByVariable(symbol), model.getInitialAssignment(symbol)]
    owners += [reaction.getKineticLaw()] if reaction else []
    return [owner.getMath() for owner in owners if owner is not None]


def matching(
    patterns: Sequence[str], aliases: Mapping[str, tuple[str, ...]], kind: str
) -> list[str]:
    """The keys, in their own order, that go by a name which one of the patterns fits."""
    found: set[str] = set()
    for pattern in patterns:
        fitting = [key for key, names in aliases.items() if pattern in names] or [
            key
            for key, names in aliases.items()
            if any(fnmatchcase(name.casefold(), pattern.casefold()) for name in names)
        ]
        if not fitting:
            every = dict.fromkeys(name for names in aliases.values() for name in names if name)
            raise unknown(kind, pattern, every)
        found.update(fitting)
    return [key for key in aliases if key in found]


def _structural(model: Sbml) -> set[str]:
    """Exponents, whose effect would hang on the model's units, and the protocol in its events."""
    import libsbml

    formulas = [reaction.getKineticLaw().getMath() for reaction in model.reactions]
    formulas += [rule.getMath() for rule in model.rules]
    powers = (libsbml.AST_POWER, libsbml.AST_FUNCTION_POWER)
    parts = [node.getRightChild() for node in _nodes(formulas) if node.getType() in powers]
    for event in model.events:
        pieces = (event.getTrigger(), event.getDelay(), *event.event_assignments)
        parts += [piece.getMath() for piece in pieces if piece is not None]
    return set(_symbols(parts))


def _nodes(formulas: Iterable[Sbml]) -> Iterator[Sbml]:
    for formula in formulas:
        if formula is not None:
            yield formula
            yield from _nodes(formula.getChild(i) for i in range(formula.getNumChildren()))


def _symbols(formulas: Iterable[Sbml]) -> Iterator[str]:
    return (node.getName() for node in _nodes(formulas) if node.isName())


def _is_constant(model: Sbml, symbol: str) -> bool:
    """A parameter that nothing computes. Many files do not mark theirs `constant`."""
    parameter = model.getParameter(symbol)
    constraints = (rule.getMath() for rule in model.rules if rule.isAlgebraic())
    return (
        parameter is not None
        and (parameter.constant or symbol not in _symbols(constraints))
        and model.getRuleByVariable(symbol) is None
        and model.getInitialAssignment(symbol) is None
        and not any(event.getEventAssignment(symbol) for event in model.events)
    )
