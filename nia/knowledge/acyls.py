"""Lipids named in words, such as "1-palmitoyl-GPC" or "oleoylcarnitine", put into shorthand."""

import re

_TRIVIAL = {
    **{"acet": "2:0", "propion": "3:0", "butyr": "4:0", "valer": "5:0", "tigl": "5:1"},
    **{"capro": "6:0", "capryl": "8:0", "pelargon": "9:0", "capr": "10:0", "laur": "12:0"},
    **{"myrist": "14:0", "myristole": "14:1", "palmit": "16:0", "palmitole": "16:1"},
    **{"margar": "17:0", "stear": "18:0", "ole": "18:1", "elaid": "18:1", "vaccen": "18:1"},
    **{"linole": "18:2", "linolen": "18:3", "stearidon": "18:4", "arachid": "20:0"},
    **{"gondo": "20:1", "dihomolinole": "20:2", "dihomolinolen": "20:3", "arachidon": "20:4"},
    **{"mead": "20:3", "linoelaid": "18:2", "palmitelaid": "16:1"},
    **{"behen": "22:0", "eruc": "22:1", "adren": "22:4", "lignocer": "24:0", "nervon": "24:1"},
    **{"cerot": "26:0", "ximen": "26:1"},
}
_DIACIDS = {"malon": "3:1", "succin": "4:1", "glutar": "5:1", "adip": "6:1", "pimel": "7:1"}
_DIACIDS |= {"suber": "8:1", "sebac": "10:1"}
_UNITS = ("", "un", "do", "tri", "tetra", "penta", "hexa", "hepta", "octa", "nona")
_CARBONS = (
    {"prop": 3, "but": 4, "pent": 5, "hex": 6, "hept": 7, "oct": 8, "non": 9}
    | {f"{unit}dec": 10 + i for i, unit in enumerate(_UNITS)}
    | {"icos": 20, "henicos": 21}
    | {f"{unit}cos": 20 + i for i, unit in enumerate(_UNITS) if i > 1}
)
_BONDS = {"an": 0, "en": 1, "adien": 2, "atrien": 3, "atetraen": 4, "apentaen": 5, "ahexaen": 6}
_CHAINS = (
    _TRIVIAL
    | {stem + end: f"{n}:{d}" for stem, n in _CARBONS.items() for end, d in _BONDS.items()}
    | {stem: f"{chain};O2" for stem, chain in _DIACIDS.items()}
)
_STEM = "|".join(sorted(_CHAINS, key=len, reverse=True))
_ACYL = re.compile(
    rf"(enyl)?(di(?!homo)|tri(?!dec|cos))?(hydroxy)?(iso|methyl)?({_STEM})(edi)?o?yl"
)
_ACID = re.compile(rf"({_STEM})o?(?:ate|icacid)")
_GLYCERIDE = re.compile("(mono|di|tri)(.+)in")
_NOISE = re.compile(r"\b(?:[ldnorsez]|dl|sn|rac|cis|trans|all|alpha|gamma|erythro)\b|[^a-z]")
_GROUPS = {"C": "choline", "E": "ethanolamine", "I": "inositol", "S": "serine", "G": "glycerol"}
_HEADS = {  # the class with one chain, two and three
    **{f"gp{x.lower()}": (f"LP{x}", f"P{x}") for x in "CEISGA"},
    **{f"glycerophospho{group}": (f"LP{x}", f"P{x}") for x, group in _GROUPS.items()},
    **dict.fromkeys(["glycerophosphate", "glycerolphosphate"], ("LPA", "PA")),
    **dict.fromkeys(["ethanolamide", "ethanolamine"], ("NAE",)),
    **{"glycerol": ("MG", "DG", "TG"), "carnitine": ("CAR",), "sphingomyelin": ("SM",)},
    **{"sphingosine": ("Cer",), "taurine": ("NAT",), "dihydrosphingomyelin": ("DHSM",)},
    **{"glycosylsphingosine": ("HexCer",), "lactosylsphingosine": ("Hex2Cer",)},
    **{"sphingosinephosphoethanolamine": ("EPC",), "sulfogalactosylceramide": ("SHexCer",)},
}
_BASES = {"sphingosine": "d18:1", "sphinganine": "d18:0", "sphingadienine": "d18:2"}
_BASES |= {"hexadecasphingosine": "d16:1", "heptadecasphingosine": "d17:1"}
_BASE = re.compile("|".join(_BASES))
_BACKBONES = {"ome": (18, 1), "ode": (18, 2), "otre": (18, 3), "ede": (20, 2), "etre": (20, 3)}
_BACKBONES |= {"ete": (20, 4), "epe": (20, 5), "dpe": (22, 5), "dohe": (22, 6), "dha": (22, 6)}
_OXIDATIONS = {"h": (0, 1), "hp": (0, 2), "dih": (0, 2), "trih": (0, 3)}
_OXIDATIONS |= dict.fromkeys(["ep", "oxo", "k"], (1, 1))  # a ring counts as a double bond
_OXYLIPIN = re.compile(rf"[\d,()_RS]+-({'|'.join(_OXIDATIONS)})-?({'|'.join(_BACKBONES)})", re.I)


def in_shorthand(name: str) -> str | None:
    """LPC 16:0 for 1-palmitoylglycerophosphocholine. Chains in brackets are believed first."""
    if not re.search("yl|ate|acid|amide|sphing|(mono|di|tri).+in", name, re.I):
        return None
    name = name.lower().replace("eicos", "icos").replace("_", " ")
    name = name.replace("ic ethanolamide", "oyl ethanolamide")
    words = _NOISE.sub("", re.sub(r"\s\(.*|\([^()]*:.*", "", name))
    stated = re.findall(r"\(((?:[dt]|[op]-)?\d+:\d[^(), ]*)[), ]", name)
    if (glyceride := _GLYCERIDE.fullmatch(words)) and glyceride[2] in _TRIVIAL:  # monoolein
        kind, count = {"mono": ("MG", 1), "di": ("DG", 2), "tri": ("TG", 3)}[glyceride[1]]
        return f"{kind} {'/'.join(_TRIVIAL[glyceride[2]] for _ in range(count))}"
    if (free := words.removesuffix("phosphate")) in _BASES:
        return f"{'SPB' if free == words else 'SPBP'} {_BASES[free]}"
    if acid := _ACID.fullmatch(words.removeprefix("cholesteryl")):
        chain = _CHAINS[acid[1]]
        is_fatty = int(chain.partition(":")[0]) >= 4 and acid[1] not in _DIACIDS
        return f"{'CE' if words.startswith('cholesteryl') else 'FA'} {chain}" if is_fatty else None
    chains = []
    for vinyl, times, hydroxy, branch, stem, diacid in _ACYL.findall(words):
        carbons, _, rest = _CHAINS[stem].partition(":")
        rest += "-DC" if diacid else ""
        chain = f"{'P-' if vinyl else ''}{int(carbons) + (branch == 'methyl')}:{rest}"
        count = {"di": 2, "tri": 3}.get(times, 1)
        chains += [f"{chain};O" if hydroxy else chain for _ in range(count)]
    head = _ACYL.sub("", words)
    if chains and head.startswith("plasmenyl"):
        head, chains[0] = head.replace("plasmenyl", "glycerophospho"), f"P-{chains[0]}"
    classes = _HEADS.get(_BASE.sub("sphingosine", head), ())
    if not 0 < len(chains) <= len(classes):
        return None
    bases = [_BASES[base] for base in _BASE.findall(head)]
    return f"{classes[len(chains) - 1]} {stated[0] if stated else '/'.join(bases + chains)}"


def oxylipin_in_shorthand(name: str) -> str | None:
    """FA 20:4;O for 12-HETE, which says less than the name, but gives its formula."""
    found = _OXYLIPIN.fullmatch(name)
    if not found:
        return None
    carbons, bonds = _BACKBONES[found[2].lower()]
    more_bonds, oxygens = _OXIDATIONS[found[1].lower()]
    return f"FA {carbons}:{bonds + more_bonds};O{oxygens}"


def saturated_stem(carbons: int) -> str | None:
    """The systematic stem of a straight chain: "hexadecan" for 16."""
    stems = {count: f"{stem}an" for stem, count in _CARBONS.items()}
    return stems.get(carbons)
