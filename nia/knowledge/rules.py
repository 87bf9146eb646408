"""The steps between lipids, and between glycans, that follow from their names."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from itertools import chain

from nia.knowledge.glycans import Glycan
from nia.knowledge.lipids import Chain, Lipid
from nia.knowledge.reactions import Step

_WITHIN_CLASS = {
    Chain(2, 0): ("elongation", "fatty acid elongase"),
    Chain(0, 1): ("desaturation", "desaturase"),
    Chain(0, 0, 1): ("hydroxylation", "hydroxylase"),
}
# Unsaturated chains that humans desaturate further. They lack the delta-12 and delta-15 enzymes.
_DESATURATED = {(18, 2), (18, 3), (20, 2), (20, 3), (22, 4), (22, 5), (24, 4), (24, 5)}
# The enzymes in these tables are model-labelled.
_HEAD_GROUPS = {  # the chains stay as they are
    "PA": {
        "DG": "lipin",
        "PI": "PI synthase, through CDP-DG",
        "PG": "PGP synthase, through CDP-DG",
    },
    "DG": {"PC": "cholinephosphotransferase", "PE": "ethanolaminephosphotransferase"},
    "PE": {"PC": "PE N-methyltransferase", "PS": "PS synthase or decarboxylase"},
    "PC": {"PS": "PS synthase", "PA": "phospholipase D"},
    "PI": {"PIP": "PI kinase"},
    "PIP": {"PIP2": "PIP kinase"},
    "PIP2": {"PIP3": "PI 3-kinase", "DG": "phospholipase C"},
    **{lyso: {"LPA": "autotaxin"} for lyso in ("LPC", "LPE", "LPS")},
    "LPA": {"MG": "lipid phosphate phosphatase"},
    "SPB": {"SPBP": "sphingosine kinase"},
    "Cer": {
        "SM": "sphingomyelin synthase",
        "CerP": "ceramide kinase",
        "HexCer": "ceramide glycosyltransferase",
    },
    "HexCer": {"Hex2Cer": "lactosylceramide synthase", "SHexCer": "cerebroside sulfotransferase"},
    "Hex2Cer": {"Hex3Cer": "Gb3 synthase", "GM3": "GM3 synthase"},
    "GM3": {"GM2": "GM2 synthase", "GD3": "GD3 synthase"},
    "GM2": {"GM1": "GM1 synthase"},
    "FA": {
        "CoA": "acyl-CoA synthetase",
        "CAR": "carnitine acyltransferase, through acyl-CoA",
        "CE": "sterol O-acyltransferase, through acyl-CoA",
    },
    "CoA": {"CAR": "carnitine acyltransferase"},
    "MG": {"FA": "monoacylglycerol lipase"},
    "NAE": {"FA": "fatty acid amide hydrolase"},
}
_ONE_MORE_CHAIN = {
    **{f"LP{x}": (f"P{x}", "acyltransferase or phospholipase A") for x in "CEISGA"},
    "MG": ("DG", "monoacylglycerol acyltransferase or lipase"),
    "DG": ("TG", "diacylglycerol acyltransferase or lipase"),
    "SPB": ("Cer", "ceramide synthase or ceramidase"),
}
# Where a name gives only the sum, the chain gained must be one of the abundant ones.
_ABUNDANT = {Chain(16, 0), Chain(18, 0), Chain(18, 1), Chain(18, 2), Chain(20, 4), Chain(22, 6)}
_SUGAR_ENZYMES = {
    "Gal": "galactosyltransferase",
    "Man": "mannosidase",
    "Fuc": "fucosyltransferase",
    "bisecting GlcNAc": "N-acetylglucosaminyltransferase III",
    "GlcNAc": "N-acetylglucosaminyltransferase",
    **dict.fromkeys(["NeuAc", "NeuGc", "2,3-NeuAc", "2,6-NeuAc"], "sialyltransferase"),
}


def lipid_steps(lipids: Mapping[str, Lipid]) -> Iterator[Step]:
    """Between features. Where both names give chains, all but one of them must agree."""
    by_class: dict[tuple[str, bool], dict[Chain, list[str]]] = defaultdict(dict)
    for name, lipid in lipids.items():
        by_class[lipid.kind, lipid.ether].setdefault(lipid.total, []).append(name)
    for name, lipid in lipids.items():
        for kind, added, change, enzyme in _changes(lipid):
            for other in by_class[kind, lipid.ether].get(lipid.total.plus(added), ()):
                if _chains_agree(lipid, lipids[other], added):
                    yield Step(name, other, "lipid step", change, enzyme)
        kind, enzyme = _ONE_MORE_CHAIN.get(lipid.kind, ("", ""))
        for other in chain.from_iterable(by_class[kind, lipid.ether].values()):
            if _gains_chain(lipid, lipids[other]):
                change = "gain or loss of a chain"
                yield Step(name, other, "lipid step", change, enzyme, reversible=True)


def _changes(lipid: Lipid) -> Iterator[tuple[str, Chain, str, str]]:
    """The product's class, what its chains gain, the change and its enzyme."""
    for added, (change, enzyme) in _WITHIN_CLASS.items():
        yield lipid.kind, added, change, enzyme if _is_worked_on(lipid, change) else ""
    for kind, enzyme in _HEAD_GROUPS.get(lipid.kind, {}).items():
        yield kind, Chain(0, 0), "head group", enzyme


def _is_worked_on(lipid: Lipid, change: str) -> bool:
    """Enzymes alter a chain only as an acid or CoA ester. Other such pairs are mere neighbours."""
    carbons, bonds, _ = lipid.total
    is_human = not bonds or (carbons, bonds) in _DESATURATED or lipid.omega == 3
    return lipid.kind in ("FA", "CoA") and (change != "desaturation" or is_human)


def _chains_agree(substrate: Lipid, product: Lipid, added: Chain) -> bool:
    if substrate.omega and product.omega and substrate.omega != product.omega:
        return False  # no human enzyme works that far from the carboxyl group
    if substrate.vinyl != product.vinyl and not (product.vinyl and added == Chain(0, 1)):
        return False  # only a desaturase makes a plasmalogen
    before, after = Counter(substrate.chains), Counter(product.chains)
    lost, gained = list((before - after).elements()), list((after - before).elements())
    if not lost or not gained:
        return True
    return len(lost) == len(gained) == 1 and lost[0].plus(added) == gained[0]


def _gains_chain(substrate: Lipid, product: Lipid) -> bool:
    gained = product.total.minus(substrate.total)
    if substrate.vinyl != product.vinyl or gained not in {*product.chains, *_ABUNDANT}:
        return False
    before, after = Counter(substrate.chains), Counter(product.chains)
    if product.resolved:
        return gained in after and before <= after - Counter([gained])
    return gained in after or not substrate.resolved or after <= before


def glycan_steps(glycans: Mapping[str, Glycan]) -> Iterator[Step]:
    """One sugar more, on the same carrier. Mannose is trimmed, not added."""
    named = defaultdict(list)
    for name, glycan in glycans.items():
        named[glycan].append(name)
    for name, glycan in glycans.items():
        for sugar, _ in sorted(glycan.residues):
            fewer = Counter(dict(glycan.residues)) - Counter([sugar])
            enzyme = _SUGAR_ENZYMES.get(sugar, "glycosyltransferase or glycosidase")
            for other in named.get(Glycan(glycan.carrier, frozenset(fewer.items())), ()):
                ends = (name, other) if sugar == "Man" else (other, name)
                yield Step(*ends, "glycan step", f"one {sugar}", enzyme)
