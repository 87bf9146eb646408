"""Which reaction changed? The one that best explains the shifts in the log ratios.

A faster reaction raises the ratio of its product to its substrate. It also drains the substrate,
so the ratio of the reaction that feeds it falls, often with the larger t. That echo is evidence
for the changed reaction, and is credited to it.
"""

from collections.abc import Container, Iterator
from dataclasses import replace

import networkx as nx
import numpy as np
import pandas as pd
from scipy import sparse, special

from nia.compare.groups import Groups
from nia.core.arrays import Array, Floats, Ints, half_minimum, pair_ends, varies
from nia.core.dataset import UNKNOWN
from nia.core.errors import NotApplicable
from nia.core.jit import kernel
from nia.core.network import Network
from nia.core.parallel import in_blocks
from nia.infer import Samples
from nia.stats.discoveries import q_values
from nia.study import Study

_TELLING = 20  # features, from which z-scores can be told from logs
_LENDER, _BORROWED = 20, 8  # samples of a baseline that lends its variance, and degrees of freedom
_ROUNDING = 1e-9  # in a log ratio


def are_z_scores(groups: Groups) -> bool:
    """As declared, or as the baseline shows: scores against controls are easily read as logs."""
    samples = groups.samples
    if samples.scale != "log" or samples.simulated or samples.p < _TELLING:
        return samples.scale == "standardised"
    baseline = _baseline(groups, samples.x)
    low, spread, high = baseline.std(ddof=0).quantile([0.25, 0.5, 0.75])
    return bool(baseline.mean().abs().median() < 0.2 and 0.8 < spread < 1.2 and high - low < 0.25)


def _measured(samples: Samples, x: Floats) -> Floats:
    """With NaN for the gaps that were filled with a mean, which would pass for steady values."""
    return x if samples.imputed is None else np.where(samples.imputed == UNKNOWN, np.nan, x)


def _baseline(groups: Groups, x: Floats) -> pd.DataFrame:
    """Its measured values. If it has no samples, all stand in: few are unusual in any one way."""
    return pd.DataFrame(_measured(groups.samples, x)[(groups.codes == 0) | (not groups.sizes[0])])


def _log_levels(samples: Samples) -> Floats:
    """Raw levels as log2, with those at or below 0 at half the feature's least positive level."""
    if samples.scale != "raw":
        return samples.x
    logs: Floats = np.log2(np.maximum(samples.x, half_minimum(samples.x)))
    return logs


def _tempered(groups: Groups, x: Floats) -> Floats:
    """Z-scores against the baseline. The asinh keeps one extreme end from deciding a difference."""
    low, centre, high = _baseline(groups, x).quantile([0.1, 0.5, 0.9]).to_numpy()
    spread = np.where(high > low, (high - low) / (2 * special.ndtri(0.9)), x.std(axis=0))
    return np.asarray(np.arcsinh(np.nan_to_num((x - centre) / (spread + _ROUNDING))))


def _tests(groups: Groups, logs: Floats, edges: Ints) -> Iterator[tuple[str, pd.DataFrame]]:
    """Of each group against the baseline, or against all other samples if that has none."""
    unit, block, code = groups.exchanges
    levels = logs
    if len(code) < len(logs):  # a subject's repeats count once
        levels = pd.DataFrame(logs).groupby(unit).mean().to_numpy()
    else:
        block, code = block[unit], code[unit]
    for other, name in enumerate(groups.names[1:], 1):
        both = np.isin(code, (0, other)) | (not groups.sizes[0])
        own = levels if both.all() else levels[both]
        yield name, _ratio_tests(own, edges, code[both] == other, block[both])


def tempered_shifts(groups: Groups) -> pd.DataFrame:
    """Features x groups: each shift in tempered z-score, less two of its standard errors."""
    samples = groups.samples
    levels = _measured(samples, _tempered(groups, _log_levels(samples)))
    to_zero = np.column_stack([np.full(samples.p, samples.p), np.arange(samples.p)])
    shifts = {
        name: (table["shift"] * (1 - 2 / table["t"].abs().clip(lower=2))).to_numpy()
        for name, table in _tests(groups, np.pad(levels, [(0, 0), (0, 1)]), to_zero)
    }
    return pd.DataFrame(shifts, list(samples.names))


def reaction_changes(
    groups: Groups, network: Network, directed: bool = False, minor: Container[frozenset[str]] = ()
) -> pd.DataFrame:
    """A row for each edge and each group after the baseline, the likeliest change first.

    `directed` says that the edges run from substrate to product; otherwise that is estimated.
    The `minor` edges, such as those of co-substrates, come after all others.
    """
    z_scores, names = are_z_scores(groups), np.array(groups.samples.names, dtype=object)
    logs = _tempered(groups, groups.samples.x) if z_scores else _log_levels(groups.samples)
    measured = np.flatnonzero(varies(logs))
    network = network.restrict(names[measured])
    edges = pd.Index(names).get_indexer(network.nodes)[network.edges]
    if not len(edges):
        raise NotApplicable("the network has no edge between features that vary")
    main = np.array([frozenset(pair) not in minor for pair in network.pairs()])
    echoing = main & (not z_scores)  # an echo is weighed by its size, which z-scores distort
    arcs = edges[echoing]
    if len(arcs) and not directed:
        arcs = _downstream(arcs, logs, groups.codes)
    along = np.where(arcs[:, 0] == edges[echoing, 0], 1.0, -1.0)
    tables = []
    for name, table in _tests(groups, _measured(groups.samples, logs), edges):
        score, shift = table["t"].to_numpy() ** 2, table["shift"].to_numpy()
        score[echoing] = _explained(arcs, along * shift[echoing], score[echoing])
        ends = pd.DataFrame({"source": names[edges[:, 0]], "target": names[edges[:, 1]]})
        tables.append(ends.assign(group=name, score=np.sqrt(score), main=main).join(table))
    table = pd.concat(tables)
    table = _ranked(table.assign(q=q_values(table["p"].to_numpy())))
    table = table.sort_values("main", ascending=False, kind="stable", ignore_index=True)
    return table.drop(columns="main")


def neighbourhood_changes(study: Study, groups: Groups) -> pd.DataFrame:
    """The same over edges inferred from all groups together, with their levels removed.

    Inferred edges are too often wrong to carry an echo, so each is ranked by its own t.
    """
    if groups.samples.scale == "standardised":
        raise NotApplicable("z-scores have no ratios, and no known reactions stand in for them")
    kept = (
        replace(study, metrics=())
        .run(groups.levelled(study.method, study.seed), "pooled")
        .selection.keep
    )
    edges = np.column_stack(pair_ends(np.flatnonzero(kept), groups.samples.p))
    table = reaction_changes(groups, Network(groups.samples.names, edges), directed=True)
    return _ranked(table.assign(score=table["t"].abs()))


def _ranked(table: pd.DataFrame) -> pd.DataFrame:
    return table.sort_values("score", ascending=False, kind="stable", ignore_index=True)


def _ratio_tests(levels: Floats, edges: Ints, changed: Array, block: Ints) -> pd.DataFrame:
    """The shift of each log ratio within blocks, with a heteroscedasticity-robust error (HC2).

    This is Welch's test for one block, and the paired t-test for blocks of two. A few samples
    say little of their variance, so beside a far larger baseline they borrow some of its.
    Otherwise the ordinary t-test's p counts if it is larger, as they may be alike by chance.
    Each ratio is tested on the rows in which neither end is NaN.
    """
    block = pd.factorize(block)[0]
    members = sparse.csr_array((np.ones(len(block)), (block, np.arange(len(block)))))

    def test(some: slice) -> pd.DataFrame:
        source, target = edges[some].T
        ratios = levels[:, target] - levels[:, source]
        seen = ~np.isnan(ratios)
        seen = seen[:, :1] if seen.all() else seen  # without gaps, one column serves all edges
        sizes = np.maximum(members @ seen, 1)[block]
        contrast, ratios = (
            seen * (x - (members @ (seen * x))[block] / sizes)
            for x in (changed[:, None], np.nan_to_num(ratios))
        )
        weight = contrast / np.maximum((contrast**2).sum(axis=0), _ROUNDING)
        shift = (weight * ratios).sum(axis=0)
        squares = (ratios - contrast * shift) ** 2
        shares = weight**2 / np.maximum(1 - 1 / sizes - contrast * weight, _ROUNDING)
        sides = np.array([changed, ~changed], float)
        parts = sides @ (shares * squares) + _ROUNDING**2
        few, many = sides @ (contrast != 0)
        free = seen.sum(axis=0) - (members @ seen > 0).sum(axis=0) - 1
        borrowed = _BORROWED * ((few > 0) & (many >= np.maximum(_LENDER, 3 * few)))
        freedom = np.array([few - 1 + borrowed, many - 1])
        lent = parts[1] * many / np.maximum(few, 1)
        parts[0] += (lent - parts[0]) * borrowed / np.maximum(freedom[0], 1)
        variance = parts.sum(axis=0)
        satterthwaite = variance**2 / (parts**2 / np.maximum(freedom, 1)).sum(axis=0)
        tested = (free > 0) & (freedom.min(axis=0) > 0)
        t = np.where(tested, shift / np.sqrt(variance), 0)
        p = 2 * special.stdtr(np.clip(free, 1, satterthwaite), -np.abs(t))
        spread = np.sqrt(squares.sum(axis=0) / np.maximum(free, 1)) + _ROUNDING
        ordinary = shift / (spread * np.sqrt((weight**2).sum(axis=0)) + _ROUNDING**2)
        is_small = (np.minimum(few, many) < _BORROWED) & (borrowed == 0)
        p = np.maximum(p, is_small * 2 * special.stdtr(np.maximum(free, 1), -np.abs(ordinary)))
        return pd.DataFrame({"shift": shift, "effect_size": shift / spread, "t": t, "p": p})

    return pd.concat(in_blocks(test, len(edges), len(levels) / 4), ignore_index=True)


@kernel
def _explained(arcs: Ints, shift: Floats, evidence: Floats) -> Floats:
    """Each arc's own t², plus what it explains of the t² of an arc that feeds its substrate.

    It explains a shift of the opposite sign, up to the size of its own: at steady state a
    substrate cannot move further than the rate constant that drains it. The credit counts only
    if it makes the arc the better explanation of the two.
    """
    by_product = np.argsort(arcs[:, 1])
    products = arcs[by_product, 1]
    first = np.searchsorted(products, arcs[:, 0])
    last = np.searchsorted(products, arcs[:, 0], side="right")
    result = evidence.copy()
    for arc in range(len(arcs)):
        for feed in by_product[first[arc] : last[arc]]:
            if shift[arc] * shift[feed] < 0:
                left = max(0.0, 1 + shift[arc] / shift[feed])
                unexplained = evidence[feed] * left**2
                if evidence[arc] > unexplained:
                    result[arc] = max(result[arc], evidence[arc] + evidence[feed] - unexplained)
    return result


def _downstream(edges: Ints, logs: Floats, codes: Ints) -> Ints:
    """Point the edges away from the steadiest feature, as variation builds up along a pathway."""
    variance = sum(logs[codes == code].var(axis=0) for code in np.unique(codes)) + np.zeros(1)
    graph, depth = nx.Graph(edges.tolist()), np.zeros(len(variance))
    roots = [min(part, key=variance.__getitem__) for part in nx.connected_components(graph)]
    for steps, layer in enumerate(nx.bfs_layers(graph, roots)):
        depth[layer] = steps
    place = np.argsort(np.lexsort((variance, depth)))
    return np.where((place[edges[:, 0]] < place[edges[:, 1]])[:, None], edges, edges[:, ::-1])
