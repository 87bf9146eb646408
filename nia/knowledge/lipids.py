"""Lipid shorthand as vendors write it, read into a class and its chains.

pygoslin supplies the classes, their synonyms and their head groups. Its parsers know few vendors'
spellings and are slow, so they only check this module, in the tests.
"""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple

from nia.knowledge.acyls import in_shorthand
from nia.knowledge.formulas import written
from nia.knowledge.spelling import plain_text


class Chain(NamedTuple):
    """One chain, or the sum of several."""

    carbons: int
    bonds: int  # double bonds, that of a vinyl ether included
    oxygens: int = 0  # hydroxyl groups and the like

    def __str__(self) -> str:
        extra = f";O{self.oxygens if self.oxygens > 1 else ''}" if self.oxygens else ""
        return f"{self.carbons}:{self.bonds}{extra}"

    def plus(self, other: "Chain") -> "Chain":
        return Chain(*(mine + theirs for mine, theirs in zip(self, other, strict=True)))

    def minus(self, other: "Chain") -> "Chain":
        return Chain(*(mine - theirs for mine, theirs in zip(self, other, strict=True)))


class LipidClass(NamedTuple):
    name: str
    category: str  # FA, GL, GP, SP, ST
    chains: int
    places: int  # for chains
    head: Counter[str]


@dataclass(frozen=True)
class Lipid:
    """`chains` are those that the name states: all, one, or none where it gives only the sum."""

    kind: str
    total: Chain
    chains: tuple[Chain, ...] = ()
    ether: bool = False
    vinyl: bool = False  # the ether is stated to be a plasmalogen
    omega: int = 0  # a fatty acid's series, if stated: 3 for n-3

    @property
    def described(self) -> LipidClass:
        return _classes()[_letters(self.kind)]

    @property
    def resolved(self) -> bool:
        return len(self.chains) == self.described.chains

    @property
    def name(self) -> str:
        """In the shorthand of Liebisch et al. 2020, without the chains' positions."""
        head = f"{self.kind} {'P-' if self.vinyl else 'O-' if self.ether else ''}"
        first, *others = self.chains if self.resolved else (self.total, *self.chains)
        head += str(first.minus(Chain(0, int(self.vinyl))))  # P- stands for that double bond
        if not self.resolved:
            return head + "".join(f" ({chain})" for chain in others)
        separator = "/" if self.described.category == "SP" else "_"
        return separator.join([head, *map(str, others)]) + (f"n-{self.omega}" if self.omega else "")

    @property
    def formula(self) -> str:
        kind, (carbons, bonds, oxygens) = self.described, self.total
        counts = kind.head + Counter(C=carbons, H=2 * (carbons - bonds), O=oxygens)
        if kind.category == "SP":
            counts.update(N=1, H=2 - kind.chains, O=kind.chains - 1)
        else:
            counts.update(H=kind.places - 2 * kind.chains, O=kind.chains)
        if self.ether:
            counts.update(H=2, O=-1)
        return written(counts) if kind.head else ""


_VENDORS = {  # beside pygoslin's synonyms
    "CAR": "ac acar acca acylcarnitine carnitine acylcarnitines car hydroxycarnitine",
    "FA": "ffa nefa fattyacid freefattyacid hydroxyfa",
    "SE 27:1": "ce che chole cholesterolester cholesterylester",
    "MG": "mag monoacylglycerol",
    "DG": "dag diacylglycerol diglyceride",
    "TG": "tag triacylglycerol triglyceride",
    "PC": "gpcho phosphatidylcholine",
    "PE": "gpetn phosphatidylethanolamine",
    "PI": "gpins phosphatidylinositol",
    "PS": "gpser phosphatidylserine",
    "PG": "gpgro phosphatidylglycerol",
    "PA": "phosphatidicacid",
    "CL": "cardiolipin",
    "LCL": "mlcl",
    "FAHFA": "oahfa",
    "DMPE": "dmepe",
    "LDMPE": "ldmepe",
    "Cer": "ceramide dcer dhcer dihydroceramide",
    "SM": "sphingomyelin dhsm hydroxysphingomyelin",
    "HexCer": "hcer hex1cer cerg1 mhc glccer glucer galcer dhhexcer "
    "glucosylceramide hexosylceramide glycosylceramide",
    "Hex2Cer": "lcer laccer cerg2 dhc lactosylceramide dihexosylceramide",
    "Hex3Cer": "cerg3 thc gb3 trihexosylceramide",
    "SHexCer": "sulfatide",
    "CerP": "cer1p c1p",
    "SPB": "sph so sphingosine sphinganine",
    "SPBP": "s1p sphp sphingosine1phosphate",
}
_DIHYDRO = {"dcer", "dhcer", "dihydroceramide", "dhsm", "dhhexcer"}
_LONGEST_ACYL = 27  # a sphingolipid with fewer carbons is named by its N-acyl chain alone
_CHAIN = re.compile(
    r"""(?<![\d.])(?P<before>(?<![a-z])(?:[op]-?|[mdth]|[ia]-)|fa|nl[ -]?)?(?:(?<![a-z])c)?
    (?P<carbons>\d{1,2}):(?P<bonds>\d{1,2})(?![\d:.])
    (?:\((?:\d+[ez],?)+\)|[ ]?\(?(?:n|w|omega)-?\d+[ct]?\)?)?
    (?P<after>[ep](?![a-z]))?
    (?P<oxygens>(?:[;+]\d?o\d?(?![a-z])|;\d(?![\d:])|[-;(]{1,2}\d?(?:oh|dc|cooh|ch3|m(?![a-z]))\)?\d?(?![:\d]))*)""",
    re.X,
)
_MARKS = re.compile(
    r"\b(?:aa|ae|a|b|c|e|o|p|oh|plasmalogen|plasmenyl|plasmanyl|ether|total|sn-?[12]|sim|iso\d?)\b"
)
_DIALECTS = [
    (r"(?<=[a-z])_|_(?=[a-z]{2})", " "),
    (r"^(cer|hexcer|glccer)[- \[]([nae]o?[dhp]?s|[na]p)\b\]?", r"\1"),  # Cer-NS
    (r"(?<=[a-z]{2})(?=[dt]\d\d:|[op]-\d)", " "),  # SMd34:1
    (r"^(lysopc|pc|sm) ?(aa|ae|a|oh|) ?c(?=\d)", r"\1 \2 c"),  # PCaaC34:1
    (r"^(?:ox|ether)(?=[a-z]{2,3} )", ""),  # OxPC, whose chains say the same
    (r"^dica\((\d+:\d)\)", r"fa \1-dc"),
    (r"^(?:1,[23]-(?=da?g)|3-(?=hydroxycarnitine))", ""),
    (r"^(?:dh-)?1-deoxycer ?\((?=[3-5]\d:)", "cer(m"),
    (r"^se[ (]27:1/", "ce "),
    (r"1[45]-mhda", "17:0"),  # methylhexadecanoate
]
_STANDARD = re.compile(r"[-(+ _]d\d{1,2}(?![\d:])|\b(?:is|istd)\b")  # spiked, often labelled


def read_lipid(name: str) -> Lipid | None:
    """The lipid that a name in shorthand or in words stands for."""
    name = re.sub(r"^FA-N(\d)\((.+)\)", r"FA \2n-\1", name)
    lipid = _read(name)
    series = re.search(r"\d:[1-6] ?\(?(?:n|w|ω|omega)-?(\d+)(?! or)", name)
    if lipid and lipid.kind == "FA" and series:
        return replace(lipid, omega=int(series[1]))
    return lipid


def _read(name: str) -> Lipid | None:
    if "arnitine" in name:  # C8 carnitine
        name = re.sub(r"(^C\d+|(?<=arnitine )C\d+)(?![\d:])", r"\1:0", name)
    if listing := re.fullmatch(r"([^():]+) \((.+:.+, .+:.+)\)", name):  # Metabolon's isomers
        isomers = [
            _shorthand(f"{listing[1]} {one.partition(' ')[0]}") for one in listing[2].split(", ")
        ]
        return shared_sum(isomers)
    if ":" in name:
        # MS-DIAL gives the sum, then the chains: "PC 34:1|PC 16:0_18:1".
        # MoTrPAC may list several isomers: "PC(34:1)>PC(16:0_18:1)_and_PC(16:1_18:0)".
        texts = re.split(r"\||(?:; | or |>|_and_>?)(?=[A-Z])", name)
        parts = [_shorthand(text) for text in texts]
        found = [lipid for lipid in parts if lipid]
        if found:
            agree = len({(lipid.kind, lipid.total, lipid.ether) for lipid in found}) == 1
            best = max(found, key=lambda lipid: (len(lipid.chains), not lipid.vinyl))
            if len({lipid.chains for lipid in found if lipid.resolved}) > 1:
                best = replace(best, chains=())
            return best if agree and len(found) == len(parts) else None
    shorthand = in_shorthand(plain_text(name))
    return _shorthand(shorthand) if shorthand else None


def shared_sum(isomers: Iterable[Lipid | None]) -> Lipid | None:
    """The class and sum of chains, if all have the same."""
    sums = {lipid and replace(lipid, chains=()) for lipid in isomers}
    return sums.pop() if len(sums) == 1 else None


def is_lipid_class(name: str) -> bool:
    """Whether a name, such as "sphingomyelin", stands for many lipids and for no compound."""
    kind = _classes().get(_letters(name))
    return bool(kind and kind.places > 1 and kind.category in ("GL", "GP", "SP"))


def with_colons(name: str) -> str:
    """Undo what R and spreadsheets make of shorthand: PC.aa.C34.1, PC_34_1, Cer.d18.1.24.0."""
    if ":" in name or not re.match(r"[A-Za-z].*\d[._]\d", name):
        return name
    text = re.sub(r"(?<!\d)(\d{1,2})[._](\d{1,2})(?!\d)", r"\1:\2", name)
    return re.sub(r"(?<=\b[OP]) ", "-", re.sub(r"[._]+", " ", text)).strip()


def _shorthand(name: str) -> Lipid | None:
    text = plain_text(name).lower()
    for pattern, replacement in _DIALECTS:
        text = re.sub(pattern, replacement, text)
    matches = list(_CHAIN.finditer(text))
    rest = _CHAIN.sub(" ", text)
    head, marks = _letters(_MARKS.sub("", rest)), set(_MARKS.findall(rest))
    if not matches or head not in _classes() or _STANDARD.search(rest):
        return None
    kind = _classes()[head]
    chains = [_chain(match) for match in matches if int(match["carbons"])]
    signs = marks | {(m[side] or "").rstrip("-") for m in matches for side in ("before", "after")}
    vinyl = bool(signs & {"p", "plasmalogen", "plasmenyl"})
    ether = vinyl or bool(signs & {"o", "e", "ae", "plasmanyl", "ether"})
    if not chains or (ether and kind.category not in ("GP", "GL")):
        return None
    hydroxy = "oh" in marks or head.startswith("hydroxy")
    chains[0] = chains[0].plus(Chain(0, int(vinyl), int(hydroxy)))
    if kind.category == "SP":
        chains = _with_base(chains, matches, kind, head in _DIHYDRO)
    elif len(chains) == 1 < len(matches) and f"l{head}" in _classes():  # PC 16:0/0:0
        kind = _classes()[f"l{head}"]
    elif kind.name == "FAHFA" and not _sum(chains).oxygens:  # the hydroxyl goes without saying
        chains[-1] = chains[-1].plus(Chain(0, 0, 1))
    singled_out = re.search(r":\d+\W*(?:fa|nl|\()[ -]?\d+:", text)  # TAG36:0-FA12:0
    lipid = _assembled(kind, chains, ether, bool(singled_out))
    return lipid and replace(lipid, vinyl=vinyl)


def _chain(match: re.Match[str]) -> Chain:
    carbons, bonds = int(match["carbons"]), int(match["bonds"])
    oxygens = {"m": 1, "h": 1, "d": 2, "t": 3}.get(match["before"], 0)
    for group in re.findall(r"[;+(-]+([^;+(-]+)", match["oxygens"]):
        count = int(digit[0]) if (digit := re.search(r"\d", group)) else 1
        if group.startswith(("ch3", "m")):  # a methyl branch
            carbons += 1
        elif re.search("dc|cooh", group):  # a second carboxyl group
            bonds, oxygens = bonds + 1, oxygens + 2
        else:
            oxygens += 1 if re.match(r"\doh", group) else count  # 2OH says where, not how many
    return Chain(carbons, bonds, oxygens)


def _with_base(
    chains: list[Chain], matches: list[re.Match[str]], kind: LipidClass, dihydro: bool
) -> list[Chain]:
    """A sphingolipid's chains, base first. A base that is not stated is sphingosine."""
    stated = [i for i, m in enumerate(matches[: len(chains)]) if m["before"] in ("m", "d", "t")]
    if stated:
        return [chains[stated[0]], *chains[: stated[0]], *chains[stated[0] + 1 :]]
    counted = ";" in matches[0]["oxygens"]
    has_base = counted and chains[0].oxygens >= 2  # Cer 26:1;O2 is a sum, however short
    if len(chains) == 1 < kind.chains and chains[0].carbons <= _LONGEST_ACYL and not has_base:
        return [Chain(18, 0 if dihydro else 1, 2), *chains]
    return chains if counted else [chains[0].plus(Chain(0, 0, 2)), *chains[1:]]


def _assembled(kind: LipidClass, chains: list[Chain], ether: bool, sum_first: bool) -> Lipid | None:
    first, others = chains[0], chains[1:]
    if others and first[:2] == _sum(others)[:2] and len(others) == kind.chains:
        lipid = Lipid(kind.name, _sum(others), tuple(others), ether)  # the sum, then its chains
    elif len(chains) == kind.chains:
        lipid = Lipid(kind.name, _sum(chains), tuple(chains), ether)
    elif not others:
        lipid = Lipid(kind.name, first, (), ether)
    elif len(others) == 1 < kind.chains - 1:
        if first.carbons > max(others[0].carbons + 12, 0 if sum_first else 36):
            return Lipid(kind.name, first, (others[0],), ether)
        return Lipid(kind.name, _sum(chains), (min(chains),), ether)  # TG(16:0_36:2)
    else:
        return None
    if not ether and kind.category != "SP":
        lipid = replace(lipid, chains=tuple(sorted(lipid.chains)))
    return lipid if 2 * lipid.total.bonds <= lipid.total.carbons else None


def _sum(chains: Iterable[Chain]) -> Chain:
    return Chain(*map(sum, zip(*chains, strict=True)))


def _letters(text: str) -> str:
    return re.sub(r"^lyso", "l", re.sub(r"[^a-z\d]", "", text.lower()))


@cache
def _classes() -> dict[str, LipidClass]:
    from pygoslin.domain.Element import element_shortcut
    from pygoslin.domain.LipidClass import all_lipids

    classes: dict[str, LipidClass] = {}
    for listed in all_lipids:
        if not listed["poss_fa"] or listed["name"] in ("BA", "HC", "NA", "LA", "SL", "SG", "PT"):
            continue  # single compounds, and abbreviations that mostly mean something else
        head = Counter({element_shortcut[e]: n for e, n in listed["elements"].items() if n})
        name = "CE" if listed["name"] == "SE 27:1" else listed["name"]
        kind = LipidClass(name, listed["category"].name, listed["poss_fa"], listed["max_fa"], head)
        if name == "FAHFA":  # listed as one chain that bears the other
            kind = kind._replace(chains=2, places=2, head=Counter(O=1))
        if name == "WE":  # one of its chains is an alcohol, and no acyl
            kind = kind._replace(head=Counter(H=2))
        for synonym in [listed["name"], *listed["synonyms"]]:
            classes.setdefault(_letters(synonym), kind)
    for name, spellings in _VENDORS.items():
        kind = classes[_letters(name)]
        kind = kind if name.startswith("SE") else kind._replace(name=name)  # Hex2Cer, not LacCer
        classes |= dict.fromkeys([_letters(name), *spellings.split()], kind)
    for name in ("PC", "PE", "PI", "PS", "PG", "PA"):
        classes |= {f"l{word}": classes[f"l{name.lower()}"] for word in _VENDORS[name].split()}
    return classes
