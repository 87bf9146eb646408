"""Chemical names without the differences that convention and typing bring."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple
from unicodedata import normalize

_SYMBOLS = str.maketrans(
    {"α": "alpha", "β": "beta", "ß": "beta", "γ": "gamma", "δ": "delta", "Δ": "delta"}
    | {"ε": "epsilon", "ω": "omega", "π": "pi", "τ": "tau"}
    | {"–": "-", "−": "-", "‐": "-", "—": "-", "±": "+/-"}
    | dict.fromkeys("'′’`\"*†™®", "")
)
_GREEK = "alpha|beta|gamma|delta|epsilon|omega"
_ANOMER = re.compile(r"\b(?:alpha|beta)-(?=[dl]-)")
# In order. Both a table's names and the databases' pass through these.
_REWRITES = [
    (re.compile(pattern, re.M), replacement)
    for pattern, replacement in [
        (r"ic[ -]?acid\b", "ate"),
        (r"azelaate", "azelate"),
        (r"tartarate", "tartrate"),
        (r"sulph", "sulf"),
        (r"desoxy", "deoxy"),
        (r"gama-", "gamma-"),
        (r"asparagyl", "asparaginyl"),
        (rf"\.({_GREEK})\.(?=[-,])", r"\1"),  # NIST's N-.alpha.-acetyl
        # These make other compounds, so they are kept as letters, which no name may leave out.
        (r"b(?:eta[- ]?|(?<![a-z]b)-)alan", "balan"),
        (r"(?:gamma[- ]?|\b[g5]-)(?:l-)?glutamyl", "gglutamyl"),
        (r"^(?:l-)?alpha-(?=glutamyl|aspartyl)", ""),  # the usual peptide bond
        (r"(?<=phosph)orate|(?<=sulf)urate", "ate"),
        (r"\bdihome\b", "dhome"),
        (r"\bdihetre\b", "dhet"),
        (r"\bepetre\b", "eet"),
        (r"\bk(?=ode\b|ete\b)", "oxo"),
        (r"phosphoryl", "phospho"),
        (r"\bn[-(]?(?:alpha|a)\b", "n2"),
        (r"\bn[-(]?epsilon", "n6"),
        (r"n-?delta(?=-acetyl)", "n5"),
        (r"eicos", "icos"),
        (r"coenzyme[ -]a\b", "coa"),
        (r"keto", "oxo"),
        (r"\boh-", "hydroxy"),
        (r"(?<=\d)-?p$", "-phosphate"),
        (r"(?:\b3-indole|indole-3-?)(?=acet|prop|lact|pyruv|acryl|butyr)", "indole"),
        (r"monophosph", "phosph"),
        (r"bis?phosph|pyrophosph", "diphosph"),
        (r"propano(?=ate|yl)", "propion"),
        (r"butano(?=ate|yl)|butyro(?=yl)", "butyr"),
        (r"pentano(?=ate|yl)|valero(?=yl)", "valer"),
        (r"capro(?=ate|yl)", "hexano"),
        (r"caprylo?(?=ate|yl)", "octano"),
        (r"capr(?=ate)", "decano"),
        (r"lauro?(?=ate|yl)", "dodecano"),
        (r"myristo?(?=ate|yl)", "tetradecano"),
        (r"palmito?(?=ate|yl)", "hexadecano"),
        (r"stearo?(?=ate|yl)", "octadecano"),
        (r"arachid(?=ate)", "icosano"),
        (r"beheno?(?=ate|yl)", "docosano"),
        (r"lignocero?(?=ate|yl)", "tetracosano"),
        (r"^(?:cis-)?13-docosenoate", "erucate"),
        (r"glutaroyl", "glutaryl"),
        (r"glucuronoside", "glucuronide"),
        (r"^(?:alpha|a)[ -]?(?=oxo|hydroxy|amino)", "2-"),
        (r"^(?:beta|b)[ -]?(?=oxo|hydroxy|amino|ureido|guanidino)", "3-"),
        (r"^(?:gamma|g)[ -]?(?=hydroxy|amino|guanidino|butyro)", "4-"),
        (r"^(?:ortho-?|o-)(?=hydroxy|amino|cresol|coumar)", "2-"),
        (r"^(?:meta-|m-)(?=hydroxy|amino|cresol|coumar)", "3-"),
        (r"^(?:para-|p-)(?=hydroxy|amino|cresol|coumar|acetamido)", "4-"),
        (r"(?:^|(?<=o-))a-", "alpha-"),
        (r"(?:^|(?<=o-))b-", "beta-"),
        (r"^g-", "gamma-"),
        (r"(?<=\d)a(?=[-,])", "alpha"),
        (r"(?<=\d)b(?=[-,])", "beta"),
    ]
]
_STEREO = re.compile(r"(?<![a-z])(?:dl|[dlrsez]|all-trans|cis|trans|sn|meso)(?=[-,) ])(?<! .)")
_ATOM = re.compile(r"(?<![a-z])[no](?=[-,(\d ]|alpha|epsilon|omega)")
_PLACE = re.compile(rf"\d+|(?!betain)(?:{_GREEK})")
_NOT_LETTERS = re.compile(r"[^a-z\n]+")
_FINAL_E = re.compile(r"(?<=in|an)e$", re.M)  # thiamin, tryptophane

_RESIDUES = dict(
    pair.split(":")
    for pair in (
        *("ala:alanine", "arg:arginine", "asn:asparagine", "asp:aspartate", "cys:cysteine"),
        *("gln:glutamine", "glu:glutamate", "gly:glycine", "his:histidine", "ile:isoleucine"),
        *("leu:leucine", "lys:lysine", "met:methionine", "phe:phenylalanine", "pro:proline"),
        *("ser:serine", "thr:threonine", "trp:tryptophan", "tyr:tyrosine", "val:valine"),
    )
)
_ACYL_RESIDUES = {"asn": "asparaginyl", "cys": "cysteinyl", "gln": "glutaminyl"}

# What platforms and software put around a name.
_DECORATIONS = re.compile(
    r"""
    ^(?:[a-z]{1,6}::|w/o\ ms2:\ ?|(?:hilic|rp|c18|c8|gc|lc|nmr)?[-_ ]?(?:pos|neg)[_:\ ]+)
    | [\s;_,]*\[\d?m(?:[+-][^\]]*)?\]\d?[+-]*
    | [\s;_]+\(?\d?m[+-](?:h|na|k|nh[34]|cl|h2o|h2co2)\)?[+-]?$
    | \s*_feature\ ?\d+(?:and\d+)*$ | (?<=\d\))(?:_[a-d\d])+$
    | [\s_]*[(\[](?:[nµμumpf]?(?:m|mol|g)(?:/\w+)?|%|area|pos|neg|no\ is|nmr|[gl]c-?ms)[)\]]$
    | [\s_,(]+(?:\d\ ?)?(?:tms|tbdms|meox)\b.*$
    | [\s_.-]+(?:pos|neg|positive|negative|hilic|rp|nist|minor|major|results|esi[+-]?)$
    | (?<=\))(?:pos|neg)$ | (?:(?<=\))|\s)(?:[+-](?:2?h|na|k|nh4|cl|hcoo|ch3coo|h2o|ch3))+$
    | \s*\#\d+$ | (?:(?<=[^\d.])|(?<=:\d))\.{1,3}\d{1,3}$ | [\s_]+[(\[]\d[)\]]$
    | [_@](?:\d+\.\d\d+|\d{3}\.\d)(?:_\d+\.\d+)?(?:min)?$
    | \s+(?:cation|anion|hydrochloride|hcl|(?:di)?sodium\ salt|(?:mono|di)?hydrate)$
    | [\s_]+(?-i:[A-Z]{14}-[A-Z]{10}-[A-Z])$ | \(\*\) | [*†]+
    """,
    re.X | re.I,
)
_BRACKETED = re.compile(r"(.+?)\s+[(\[](.+)[)\]]|(.+[a-z]{3})\(([A-Z][\w-]+)\)")
# In brackets, what makes a feature more or other than the name before them.
_ANOTHER_THING = re.compile(
    r"[(\[].*(?:\b(?:(?i:IS|ISTD)|13[Cc]\d*|15[Nn]\d*|[dD]\d+|ratio|sum)\b| \+ )"
)
_EITHER = re.compile(r"\s+(?:\||or|and|\+|&|/)\s+|(?<=[a-zA-Z]{3})[/+|](?=[\w(])|;\s*(?=\w)")


class Spelling(NamedTuple):
    """What tells apart the names that have the same letters."""

    places: tuple[str, ...]  # 2, 3, alpha
    atoms: tuple[str, ...]  # N-, O-
    stereo: frozenset[str]  # L-, (R)-, cis-
    primes: int  # often left out, but all that tells T3 from reverse T3

    @classmethod
    def of(cls, name: str) -> "Spelling":
        text = _conventional(name)
        stereo = frozenset(_STEREO.findall(text)) - {"dl", "sn"}
        primes = len(re.findall("['′’]", name))
        return cls(tuple(_PLACE.findall(text)), tuple(_ATOM.findall(text)), stereo, primes)


def plain_text(name: str) -> str:
    """With Greek letters spelt out, plain dashes, and no primes or footnote marks."""
    return normalize("NFKC", name.translate(_SYMBOLS))


def letters(names: Sequence[str]) -> list[str]:
    """What all spellings of each name share. One pass over all names is many times faster."""
    text = _conventional("\n".join(name.replace("\n", " ") for name in names))
    for pattern in (_STEREO, _ATOM, _PLACE, _NOT_LETTERS, _FINAL_E):
        text = pattern.sub("", text)
    return text.split("\n") if names else []


def _conventional(text: str) -> str:
    text = _ANOMER.sub("", plain_text(text).lower().replace("_", "-"))
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    return text


def undecorated(name: str) -> str:
    """Without adduct, unit, ion mode, derivatisation, salt, footnote mark or repeat number."""
    if name.isalnum():
        return name
    name = " ".join(name.split())
    while (shorter := _DECORATIONS.sub("", name).strip()) != name:
        name = shorter
    return name


def alternatives(name: str) -> list[str]:
    """The compounds that one name lists: "leucine/isoleucine", "a or b", "a | b"."""
    return [part.strip() for part in _EITHER.split(name) if part.strip()]


def with_brackets(name: str) -> str:
    """Undo what software makes of "oleate (18:1n9)": oleate--18-1n9, oleate..18.1n9."""
    parts = re.fullmatch(r"X?([\w.-]+?[a-z]{3})(?:--(\w+(?:-\w+)*)|\.\.((?:\w+\.)+))", name)
    if not parts:
        return name
    outside, inside = (part.replace(".", "-").strip("-") for part in filter(None, parts.groups()))
    inside = re.sub(r"^(\d+)-(?=\d(?:n|$))", r"\1:", inside).replace("-or-", " or ")
    return f"{outside} ({inside})"


def readings(name: str) -> Iterator[str]:
    """The name, then the other ways to read it, likeliest first."""
    yield name
    if " " not in name and re.search(r"[._]", name):  # made a variable name by R or janitor
        yield re.sub(r"[._]+", "-", re.sub(r"^[Xx](?=[\d._])", "", name)).strip("-")
    if (parts := _BRACKETED.fullmatch(name)) and not _ANOTHER_THING.search(name):
        outside, inside = filter(None, parts.groups())
        yield undecorated(outside)
        yield from [inside] if len(inside) > 6 else []
    if peak := re.fullmatch(r"(.{8,})[ _](?:[AB12]|div)", name):  # one of a compound's peaks
        yield peak[1]
    if inverted := re.fullmatch(rf"(.+?)(?:, (\S+)-|[ _,]+({_GREEK}|myo|cis|trans)-?)", name):
        yield f"{inverted[2] or inverted[3]}-{inverted[1]}"  # "Butyric acid, 2-oxo-"
    if peptide := re.fullmatch(r"((?:gamma|beta|g)-)?(\w{3})-?(\w{3})", plain_text(name).lower()):
        prefix, first, last = peptide.groups("")
        if first in _RESIDUES and last in _RESIDUES:
            acyl = _ACYL_RESIDUES.get(first) or re.sub("(ine|ate|an)$", "yl", _RESIDUES[first])
            yield prefix + acyl + _RESIDUES[last]


def amino_acid(code: str) -> str | None:
    return _RESIDUES.get(code.lower())
