"""IgG glycosylation as biochemical rules (Benedetti et al. 2020, Figures 3a and 4c).

A glycoform's name gives its subclass and sugars: IgG1_G2FNS has two galactoses (G2), core fucose
(F), a bisecting N-acetylglucosamine (N) and a sialic acid (S).
"""

import re
from collections.abc import Callable, Sequence
from itertools import permutations
from typing import Literal, NamedTuple

from nia.core.dataset import Dataset
from nia.core.errors import InputError, listed
from nia.core.network import Network
from nia.prior.match import match

_NAME = re.compile(r"IgG([124])(?:(?<=2)[/&_]?3)?[\W_]*G([012])(F)?(N)?(S1?)?", re.I)
_SERIES = ("G0{}", "G1{}", "G2{}", "G0{}N", "G1{}N", "G2{}N", "G1{}S", "G2{}S", "G1{}NS", "G2{}NS")
# The 50 that LC-MS measures, in their usual order. IgG2 includes IgG3, whose peptide is the same.
GLYCOFORMS = tuple(
    f"IgG{subclass}_{glycan.format(fucose)}"
    for subclass, fucose in [(1, "F"), (1, ""), (2, "F"), (2, ""), (4, "F")]
    for glycan in _SERIES
)


class Glycoform(NamedTuple):
    subclass: int
    galactose: int
    fucose: bool
    bisected: bool
    sialic_acid: bool


def glycoform(name: str) -> Glycoform | None:
    if not (parts := _NAME.fullmatch(name)):
        return None
    subclass, galactose, fucose, bisected, sialic_acid = parts.groups()
    return Glycoform(int(subclass), int(galactose), bool(fucose), bool(bisected), bool(sialic_acid))


def same_subclass(substrate: Glycoform, product: Glycoform) -> bool:
    """Glycans are processed on the protein, so they never change subclass."""
    return substrate.subclass == product.subclass


def one_sugar(substrate: Glycoform, product: Glycoform) -> bool:
    """An enzyme adds one sugar at a time."""
    added = sorted(after - before for before, after in zip(substrate[1:], product[1:], strict=True))
    return same_subclass(substrate, product) and added == [0, 0, 0, 1]


def reaction(substrate: Glycoform, product: Glycoform) -> bool:
    """The steps that occur. Galactose and sialic acid are added to any glycan that has room."""
    core = not any(substrate[1:])  # G0
    if product.fucose > substrate.fucose and not core:
        return False
    if product.bisected > substrate.bisected and not (core or substrate.fucose):
        return False
    return one_sugar(substrate, product)


Rule = Literal["pathway", "one_sugar", "subclass"]
_RULES: dict[Rule, tuple[str, Callable[[Glycoform, Glycoform], bool]]] = {
    "pathway": ("IgG pathway", reaction),
    "one_sugar": ("One sugar apart", one_sugar),
    "subclass": ("Same IgG subclass", same_subclass),
}


def igg_network(names: Sequence[str] = GLYCOFORMS, rule: Rule = "pathway") -> Network:
    """The rule's network among those of `names` that are glycoforms."""
    title, joins = _RULES[rule]
    forms = {name: form for name in names if (form := glycoform(name))}
    pairs = [(a, b) for a, b in permutations(forms, 2) if joins(forms[a], forms[b])]
    return Network.from_pairs(pairs, forms, title)


def from_igg(data: Dataset, rule: Rule = "pathway") -> Network:
    """The rule's network over the features, or over the samples of a table read the wrong way."""
    for names in (data.names, list(data.values.index)):
        if (network := igg_network(names, rule)).nodes:
            return match(network, data)
    raise InputError(
        f"No feature is named like an IgG glycoform ({listed(GLYCOFORMS, 3)}); the data have "
        f"{listed(data.names, 3)}. For other names, give the network as a file."
    )
