"""Human enzymes, by gene: what each turns into what. genes.tsv is derived from Human-GEM."""

import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import NamedTuple

from nia.knowledge.identifiers import plain

TABLE = Path(__file__).with_name("genes.tsv")
_SYMBOL = re.compile(r"[A-Za-z][A-Za-z\d-]{1,11}")
_BETWEEN = re.compile(r"[;|,_ ]+|\.\d+$")  # as in sp|P00439|PH4H_HUMAN and ENSG00000171759.10


class Gene(NamedTuple):
    """The compounds are KEGG or HMDB ids. A gene that is no enzyme's has none."""

    symbol: str
    substrates: frozenset[str] = frozenset()
    products: frozenset[str] = frozenset()


def gene_of(texts: Iterable[str]) -> Gene | None:
    """From a feature's name and annotations: a symbol, a UniProt or Ensembl id, or a full name."""
    texts = list(filter(None, texts))
    for text in texts:
        # A word of a longer name is no symbol: "CAT eye syndrome protein".
        words = [word for word in _BETWEEN.split(text) if " " not in text or len(word) > 5]
        for word in (text, *filter(re.compile(r"\d" if " " in text else ".").search, words)):
            if gene := enzymes().get(plain(word)):
                return gene
    return next((Gene(text.upper()) for text in texts if _SYMBOL.fullmatch(text)), None)


@cache
def enzymes() -> dict[str, Gene]:
    """By `plain` symbol, id or name."""
    found: dict[str, Gene] = {}
    for line in TABLE.read_text("utf-8").splitlines()[1:]:
        symbol, others, substrates, products = line.split("\t")
        gene = Gene(symbol, frozenset(substrates.split()), frozenset(products.split()))
        found |= dict.fromkeys([plain(symbol), *others.split()], gene)
    return found
