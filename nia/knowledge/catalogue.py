"""The human network's compounds and HMDB's, merged once and then kept in the cache folder."""

import hashlib
import json
import re
from collections import Counter, defaultdict
from contextlib import suppress
from dataclasses import fields
from functools import cache
from importlib.metadata import version
from operator import attrgetter
from pathlib import Path
from uuid import uuid4

from nia.core.cache import cache_folder
from nia.knowledge.compounds import Catalogue, Compound
from nia.knowledge.formulas import mass, neutral
from nia.knowledge.sources import Entry, hmdb, hmdb_file, human_model
from nia.knowledge.spelling import Spelling, letters

_KEGG = re.compile(r"C\d{5}")
_SHORTHAND = re.compile(r"\d:\d")
_CACHED, _KEPT = re.compile(r"compounds-[0-9a-f]{12}\.json"), 3
_SHORTEST = 4  # letters; the databases' abbreviations clash with much else
# One compound listed twice, under names that no rule joins: the repeat, and the entry that stays.
_REPEATS = {  # model-labelled
    **{"HMDB0062562": "C00785", "HMDB0000748": "C01479", "HMDB0000746": "HMDB0000665"},
    **{"HMDB0059806": "HMDB0060014", "C02794": "C03227", "CE0955": "C05961", "CE2510": "C16526"},
    **{"CE2122": "HMDB0029738", "CE4786": "HMDB0002007", "CE1352": "HMDB0000416"},
    **{"CE2934": "HMDB0011723", "CE1926": "HMDB0001931", "CE1243": "C20388"},
}
_APART = {"cis-urocanate": "C6H6N2O2"}  # the plain name means the other isomer


@cache
def catalogue() -> Catalogue:
    """Merging takes seconds. Where the cache is damaged or cannot be written, it is done again."""
    path = cache_folder() / f"compounds-{_fingerprint()}.json"
    with suppress(OSError, ValueError):
        rows, lipids = json.loads(path.read_bytes())
        return Catalogue((Compound(*row) for row in rows), lipids)
    compounds = _Merger().compounds()
    lipids = {key: entry.name for key, entry in hmdb().items() if _SHORTHAND.search(entry.name)}
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_suffix(f".{uuid4().hex}")  # the jobs of a sweep may all be writing
        row = attrgetter(*(field.name for field in fields(Compound)))
        try:
            partial.write_text(json.dumps([list(map(row, compounds)), lipids]))
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
        _prune(path.parent)
    return Catalogue(compounds, lipids)


def _prune(folder: Path) -> None:
    """The newest few stay, since several installations may share the folder."""
    versions = [path for path in folder.iterdir() if _CACHED.fullmatch(path.name)]
    for path in sorted(versions, key=lambda path: -path.stat().st_mtime)[_KEPT:]:
        path.unlink()


def _fingerprint() -> str:
    """Changes with the databases, and with the code that merges them."""
    modules = ("catalogue", "compounds", "formulas", "sources", "spelling")
    code = b"".join(Path(__file__).with_name(f"{name}.py").read_bytes() for name in modules)
    versions = version("mummichog") + (version("asari-metabolomics") if hmdb_file() else "")
    return hashlib.sha256(code + versions.encode()).hexdigest()[:12]


class _Merger:
    """Entries are one compound if they share a name, or a KEGG id that stands for no class."""

    def __init__(self) -> None:
        self.model = human_model()
        self.by_id: dict[str, Compound] = {}
        self.by_letters: dict[str, list[tuple[str, Compound]]] = defaultdict(list)
        self.uses = Counter(
            key for r in self.model["metabolic_rxns"] for key in {*r["reactants"], *r["products"]}
        )

    def compounds(self) -> list[Compound]:
        listed, described = self.model["dict_cpds_def"], self.model["Compounds"]
        names = {key: text for key, text in listed.items() if key in self.uses or _is_kegg(key)}
        names |= {key: f"{c['name']};{names.get(key, '')}" for key, c in described.items()}
        # KEGG's entries come first, so that the others join them.
        self._add_network({key: text for key, text in names.items() if _is_kegg(key)})
        self._add_hmdb()
        self._add_network({key: text for key, text in names.items() if not _is_kegg(key)})
        by_mass = defaultdict(set)
        for known in {listing.formula for listing in hmdb().values()}:
            by_mass[round(mass(known), 4)].add(known)
        for key, entry in described.items():
            compound, formula = self.by_id.get(key), entry["formula"]
            # Many of the network's formulas are missing, and some are another compound's.
            if not abs(mass(formula) - entry["mw"]) < 0.01:
                alike = by_mass.get(round(entry["mw"], 4), ())
                formula = next(iter(alike)) if len(alike) == 1 else ""
            if compound and not compound.formula:
                compound.formula = neutral(formula, -1 if _is_kegg(key) else 1)
        for repeat, kept in _REPEATS.items():
            if repeat in self.by_id and kept in self.by_id:
                self._fold(self.by_id[repeat], self.by_id[kept])
        return list(dict.fromkeys(self.by_id.values()))

    def _fold(self, repeat: Compound, kept: Compound) -> None:
        if repeat is not kept:
            self.by_id.update(dict.fromkeys(repeat.ids, kept))
            kept.ids += repeat.ids
            kept.synonyms += repeat.synonyms
            kept.pathways = list(dict.fromkeys(kept.pathways + repeat.pathways))
            kept.reactions += repeat.reactions

    def _add_network(self, listed: dict[str, str]) -> None:
        synonyms = {
            key: [name for name in dict.fromkeys(map(str.strip, text.split(";"))) if name]
            for key, text in listed.items()
        }
        every = [name for names in synonyms.values() for name in names]
        keys = dict(zip(every, letters(every), strict=True))
        for key, names in sorted(synonyms.items()):  # a sugar precedes its anomers, which join it
            if names:
                compound = self._twin(names[0], keys[names[0]])
                if compound is None and not _is_kegg(key):  # HMDB often drops N- and L-
                    compound = self._twin(re.sub(r"^N-|\bL-", "", names[0]), keys[names[0]])
                if compound is None and self.uses[key] and names[0] not in _APART:
                    compound = self._unspecified_twin(names, keys[names[0]])
                compound = compound or Compound(key, names[0], _APART.get(names[0], ""))
                compound.reactions += self.uses[key]
                pathways = [*compound.pathways, *self.model["cpd2pathways"].get(key, ())]
                compound.pathways = list(dict.fromkeys(pathways))
                self._describe(compound, [key], {name: keys[name] for name in names})

    def _add_hmdb(self) -> None:
        entries = {key: e for key, e in hmdb().items() if not _SHORTHAND.search(e.name)}
        claims = Counter(entry.kegg for entry in entries.values())
        keys = letters([entry.name for entry in entries.values()])
        for (identifier, entry), key in zip(entries.items(), keys, strict=True):
            kegg = entry.kegg if claims[entry.kegg] < 3 and _is_kegg(entry.kegg) else ""
            compound = self._twin(entry.name, key) or self.by_id.get(entry.inchikey)
            if compound is None and claims[kegg] == 1:
                compound = self._same_by_id(entry)
            if compound is None:
                free = kegg and kegg not in self.by_id
                compound = Compound(kegg if free else identifier, entry.name)
            if not compound.formula:
                compound.formula = neutral(entry.formula, -1)
                if len(compound.name) > len(entry.name) + 8:  # KEGG's is often the systematic one
                    compound.name = entry.name
            ids = [kegg, identifier, entry.chebi and f"CHEBI:{entry.chebi}", entry.inchikey]
            self._describe(compound, ids, {entry.name: key})

    def _twin(self, name: str, key: str) -> Compound | None:
        """An entry that has this very name already."""
        if key not in self.by_letters:
            return None
        spelling = Spelling.of(name)
        twins = [c for text, c in self.by_letters[key] if Spelling.of(text) == spelling]
        return max(twins, key=lambda twin: twin.reactions, default=None)

    def _unspecified_twin(self, names: list[str], key: str) -> Compound | None:
        """The network shares some compounds' reactions between "L-x" and plain "x"."""
        asked, plain = Spelling.of(names[0]), not any(Spelling.of(name).stereo for name in names)
        for text, compound in self.by_letters.get(key, ()):
            unspecified = not any(Spelling.of(other).stereo for _, other in compound.synonyms)
            alike = Spelling.of(text)[:2] == asked[:2] and Spelling.of(text).primes == asked.primes
            if compound.reactions and alike and (unspecified or plain):
                return compound
        return None

    def _same_by_id(self, entry: Entry) -> Compound | None:
        """The network's compound that HMDB points to, unless their masses disagree."""
        listed = self.model["Compounds"].get(entry.kegg, {}).get("mw")
        differ = listed and abs(listed - mass(entry.formula)) > 1.1
        return None if differ else self.by_id.get(entry.kegg)

    def _describe(self, compound: Compound, ids: list[str], names: dict[str, str]) -> None:
        for identifier in ids:
            if identifier and identifier not in self.by_id:
                self.by_id[identifier] = compound
                compound.ids.append(identifier)
        for name, key in names.items():
            is_word = len(key) >= _SHORTEST and not (len(key) < 7 and re.search("[A-Z]{3}", name))
            if is_word or re.match(r"[\d,]+-[A-Z]{3}", name):  # 12-HETE
                self.by_letters[key].append((name, compound))
                compound.synonyms.append((key, name))


def _is_kegg(key: str) -> bool:
    return bool(_KEGG.fullmatch(key))
