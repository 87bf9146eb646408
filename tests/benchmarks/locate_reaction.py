"""How often a changed reaction is ranked first, or in the first three. All data are simulated.

Each conversion of a model is made three times as fast in turn, and set against a control of its
own. Run: python tests/benchmarks/locate_reaction.py [aa|random]
"""

import sys
from dataclasses import replace

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from nia.compare import Groups, differentiation, neighbourhood_changes, reaction_changes
from nia.compare.listings import pair_table
from nia.cutoff import Best, TopK
from nia.infer import CLR, GeneNet, Pearson
from nia.simulate import arachidonic_acid, random_network, time_course
from nia.study import Study


def papers_ranking(study, groups):
    """The edges on which the consensus networks disagree, by their change in frequency."""
    found = differentiation(study, groups)
    pairs = np.flatnonzero(found.consensus[0] != found.consensus[1])
    table = pair_table(groups, pairs, {"change": np.abs(np.diff(found.frequency, axis=0)[0])})
    return table.sort_values("change", ascending=False, kind="stable")


def rankings(data, with_paper):
    groups, known = Groups.of(data, "condition"), data.network
    directed = reaction_changes(groups, known, directed=True)
    yield "known, directed", directed
    yield "known, undirected", reaction_changes(groups, known)
    yield "known, plain t", directed.sort_values("t", key=abs, ascending=False)
    blind = Study(data, GeneNet(), TopK())
    yield "inferred", neighbourhood_changes(blind, groups)
    if with_paper:
        paper = replace(blind, method=CLR(Pearson()))
        yield "paper, known", papers_ranking(replace(paper, cutoff=Best(), reference=known), groups)
        yield "paper, inferred", papers_ranking(paper, groups)


def outcomes(model, with_paper):
    edges = model.network.pairs()
    for number, reaction in enumerate(model.reactions):
        truth = [{s, t} for s, t in edges if s in reaction.substrates and t in reaction.products]
        if not truth:
            continue
        conditions = {"control": [], "changed": [{"reaction": reaction.id, "rate": 3}]}
        data = time_course(model.with_conditions(conditions), 200, seed=1000 + number)
        for size in 20, 200:
            for method, table in rankings(data.take(np.arange(400) % 200 < size), with_paper):
                best = [set(ends) for ends in table[["source", "target"]].head(3).to_numpy()]
                yield {
                    "method": method,
                    "size": size,
                    "top 1": any(edge in truth for edge in best[:1]),
                    "top 3": any(edge in truth for edge in best),
                    "first touches it": any(edge & true for edge in best[:1] for true in truth),
                }


if __name__ == "__main__":
    with threadpool_limits(1):
        if sys.argv[1:] == ["random"]:
            models = [random_network(20, seed=seed) for seed in range(8)]
            rows = [row for model in models for row in outcomes(model, with_paper=False)]
        else:
            rows = list(outcomes(arachidonic_acid(), with_paper=True))
    rates = pd.DataFrame(rows).groupby(["size", "method"], sort=False)
    print(f"Percent of {rates.size().max()} changed reactions:")
    print((100 * rates.mean()).round().astype(int))
