"""Reactions, and the steps from one compound to another that they make."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from itertools import permutations, product

from nia.knowledge.catalogue import catalogue
from nia.knowledge.enzymes import enzyme_name
from nia.knowledge.sources import human_model

LUMPED = 10  # a "reaction" of more compounds is a biomass or pool equation
# By KEGG id. Water, protons, oxygen, CO2, ammonia, phosphates, peroxide, sulfate and "acceptor".
_INORGANIC = {
    *("C00001", "C00080", "C00007", "C00011", "C00288", "C00014", "C01342", "C00009", "C00013"),
    *("C00027", "C00059", "C00028", "C00030", "C00704"),
}
# A carrier with and without its load. Beside other compounds, such a couple is a side matter.
_COUPLES = [
    tuple(couple.split("/"))
    for couples in (
        "C00003/C00004 C00006/C00005 C00016/C01352 C00061/C01847 C00399/C00390",  # NAD(P), FAD, Q
        "C00002/C00008 C00002/C00020 C00044/C00035 C00075/C00015 C00063/C00112",  # NTPs
        "C00131/C00206 C00081/C00104 C00019/C00021 C00053/C00054",  # dATP, ITP, SAM, PAPS
        "C00167/C00015 C00029/C00015 C00052/C00015 C00043/C00015 C00203/C00015",  # UDP sugars
        "C00325/C00035 C00096/C00035 C00128/C00055",  # GDP and CMP sugars
        "C00272/C00268 C00272/C15522 C00072/C05422 C00051/C00127",  # BH4, ascorbate, glutathione
        "C00342/C00343 C00125/C00126 C00138/C00139 C00662/C00667",  # redox proteins
        "C00143/C00101 C00234/C00101 C00440/C00101",  # folates
        "C00024/C00010 C00026/C00025 C00026/C00042",  # acetyl-CoA, 2-oxoglutarate
        "C00064/C00025 C00022/C00041",  # amino donors
    )
    for couple in couples.split()
]
# Added to, or split from, many other compounds: CoA, glycine, carnitine, glutamate, sugars.
_ADDED = {
    *("C00010", "C00024", "C00037", "C00318", "C00025", "C00064", "C00245", "C00051", "C00049"),
    *("C00033", "C00058", "C00067", "C00031", "C00124", "C00140", "C00191", "C00270", "C00119"),
    *("C00620", "C00672", "C00002", "C00044", "C00075", "C00063", "C00019", "C00083", "C00022"),
}
_CARRIERS = {end for couple in _COUPLES for end in couple}
COSUBSTRATES = _ADDED | _CARRIERS


@dataclass(frozen=True)
class Step:
    """A substrate and a product of one reaction, in the direction that its source writes it."""

    substrate: str
    product: str
    kind: str = "known reaction"  # or "lipid step", "glycan step"
    change: str = ""  # what happens, in words
    enzyme: str = ""
    ec: tuple[str, ...] = ()
    pathway: str = ""
    reaction: str = ""  # its id in the source
    reversible: bool | None = None  # None where the source does not say
    cosubstrates: tuple[str, ...] = ()  # those of the two ends that only give or take a group

    @property
    def catalyst(self) -> str:
        """The enzyme as it is shown: "arginase (EC 3.5.3.1)"."""
        numbers = f"EC {', '.join(self.ec)}" if self.ec else ""
        return f"{self.enzyme} ({numbers})" if self.enzyme and numbers else self.enzyme or numbers


def joined(left: Iterable[str], right: Iterable[str]) -> Iterator[tuple[str, str, tuple[str, ...]]]:
    """Each substrate and product that a reaction joins, and which of them is a co-substrate.

    In alanine + 2-oxoglutarate = pyruvate + glutamate, nothing joins alanine to glutamate.
    """
    substrates, products = set(left) - _INORGANIC, set(right) - _INORGANIC
    substrates, products = substrates - products, products - substrates  # transport cancels
    if len(substrates | products) > LUMPED:
        return
    for couple in _COUPLES:
        for a, b in (couple, couple[::-1]):
            if a in substrates and b in products and min(len(substrates), len(products)) > 1:
                substrates.remove(a)
                products.remove(b)
                yield a, b, (a, b)
    minor = _cosubstrates(substrates) | _cosubstrates(products)
    for a, b in product(sorted(substrates), sorted(products)):
        if not (a in minor and b in minor):
            yield a, b, tuple(end for end in (a, b) if end in minor)


def _cosubstrates(side: set[str]) -> set[str]:
    common = side & COSUBSTRATES
    return common if common != side else set()


@cache
def human_steps() -> tuple[Step, ...]:
    """The human network's steps, between compound keys."""
    by_id = catalogue().by_id
    steps = []
    for reaction in human_model()["metabolic_rxns"]:
        left, right = (
            [by_id[end].key if end in by_id else end for end in reaction[side] if end]
            for side in ("reactants", "products")
        )
        if not right:  # some list all their compounds as one side, which only a pair survives
            pair = sorted(set(left) - _INORGANIC - _CARRIERS)
            left, right = (pair[:1], pair[1:]) if len(pair) == 2 else ([], [])
        ec = tuple(filter(None, reaction["ecs"]))
        steps += [
            Step(
                *(substrate, made),
                enzyme=enzyme_name(ec),
                ec=ec,
                pathway=reaction["pathway"],
                reaction=reaction["id"],
                cosubstrates=cosubstrates,
            )
            for substrate, made, cosubstrates in joined(left, right)
        ]
    return (*steps, *_through_coa(steps))


def _through_coa(steps: list[Step]) -> Iterator[Step]:
    """From an acid to its conjugates, as from cholate to glycocholate. CoA esters go unmeasured."""
    by_id = catalogue().by_id
    esters = {c.key: c.name for c in by_id.values() if c.reactions and c.name.endswith("-CoA")}
    acids, transfers = defaultdict(set), defaultdict(list)
    for step in steps:
        for ester, other in permutations((step.substrate, step.product)):
            if ester in esters and other not in esters and not step.cosubstrates:
                if any(number.startswith(("6.2.1.", "3.1.2.")) for number in step.ec):
                    acids[ester].add(other)
                elif any(number.startswith("2.3.1.") for number in step.ec):
                    transfers[ester].append(replace(step, product=other))
    for ester in sorted(acids.keys() - _ADDED):
        for acid, step in product(sorted(acids[ester]), transfers[ester]):
            if acid != step.product:
                yield replace(step, substrate=acid, change=f"through {esters[ester]}")
