"""What a task found."""

from dataclasses import dataclass, field
from functools import cached_property
from html import escape

import networkx as nx
import pandas as pd

from nia.core.arrays import to_matrix
from nia.core.errors import NotApplicable, listed
from nia.core.notes import Note
from nia.infer import Association

_SHOWN_ROWS = 10


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """What a task found. It prints as a summary, in a terminal and in a notebook.

    Attributes
    ----------
    metrics
        Name to number, as in metrics.json.
    tables
        Name to DataFrame, one for each CSV file that the command writes. No table holds a sample's
        id or values.
    notes
        What was read, done and found, in order. Each has a `text`, and may be a `warning`.
    private
        Tables with a row for each sample, which the command keeps out of MLflow and the report.
    simulated
        Whether the data came from a simulator.

    Examples
    --------
    >>> result = nia.infer_network(table)
    >>> list(result.matrix.columns) == list(table.columns)
    True
    >>> result.to_networkx().has_edge("a", "b")
    True
    """

    metrics: dict[str, float]
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    notes: list[Note] = field(default_factory=list)
    association: Association | None = None  # all pairs, before the cutoff
    headline: str = "edges"  # the table that answers the task's question
    name: str = ""  # of the data
    features: tuple[str, ...] = ()  # in the input's order
    simulated: bool = False
    private: dict[str, pd.DataFrame] = field(default_factory=dict)

    @property
    def edges(self) -> pd.DataFrame:
        """The selected edges, best first. Empty for a task that draws no single network."""
        return self.tables.get("edges", pd.DataFrame(columns=["source", "target", "score"]))

    @property
    def nodes(self) -> pd.DataFrame:
        """A row for each feature, with its centralities, module and annotations."""
        return self.tables.get("nodes", pd.DataFrame({"node": self.features}))

    @property
    def findings(self) -> list[str]:
        """What was found, in a few plain sentences, the most important first."""
        return list(self.tables["findings"]["finding"]) if "findings" in self.tables else []

    @property
    def cleaned(self) -> pd.DataFrame:
        """Samples x features in log2, corrected for drift and batches. Gaps stay empty."""
        if "cleaned" not in self.private:
            raise NotApplicable(
                "A cleaned table comes from the tasks clean, infer and compare, under the default "
                "preprocessing."
            )
        table = self.private["cleaned"]
        return table.set_index(table.columns[0])

    @cached_property
    def matrix(self) -> pd.DataFrame:
        """Every pair's signed weight before the cutoff, in the input's column order.

        A NIA without signs gives its scores. The diagonal is 0, and features that preprocessing
        dropped are left out. A comparison gives the second group's weights minus the first's.
        """
        if (pairs := self.association) is None:
            raise NotApplicable(
                f"This task fits many networks, so it has no one matrix. Its tables are: "
                f"{listed(self.tables, 30)}."
            )
        values = to_matrix(pairs.score if pairs.weight is None else pairs.weight)
        order = list(self.features or pairs.names)
        return pd.DataFrame(values, list(pairs.names), list(pairs.names)).loc[order, order]

    def to_networkx(self, edges: str = "edges", directed: bool = False) -> nx.Graph:
        """The network as a NetworkX graph, with the columns of both tables as attributes.

        `edges` names their table. For arrows, as of "lagged_edges", set `directed`.
        """
        graph = (nx.DiGraph if directed else nx.Graph)(simulated=self.simulated)
        rows = self.edges if edges == "edges" else self.tables[edges]
        graph.add_nodes_from((row.pop("node"), row) for row in _records(self.nodes))
        graph.add_edges_from((row.pop("source"), row.pop("target"), row) for row in _records(rows))
        return graph

    def __repr__(self) -> str:
        title, remarks, figures, caption, rows = self._summary()
        table = [f"{caption}:", rows.to_string(index=False, float_format=_short)] if caption else []
        return "\n".join([title, *(f"- {remark}" for remark in remarks), figures, *table])

    def _repr_html_(self) -> str:
        title, remarks, figures, caption, rows = self._summary()
        items = "".join(f"<li>{escape(remark)}</li>" for remark in remarks)
        table = rows.to_html(index=False, float_format=_short) if caption else ""
        return (
            f"<p><b>{escape(title)}</b></p><ul>{items}</ul><p>{escape(figures)}</p>"
            f"<p><b>{escape(caption)}</b></p>{table}"
        )

    def _summary(self) -> tuple[str, list[str], str, str, pd.DataFrame]:
        title = f"Result for {self.name}" + (" (simulated data)" if self.simulated else "")
        said = [f"Warning: {n.text}" if n.warning else n.text for n in self.notes if n.text]
        remarks = list(dict.fromkeys([*self.findings, *said]))
        figures = ", ".join(f"{name} {_short(value)}" for name, value in self.metrics.items())
        rows = self.tables.get(self.headline, pd.DataFrame())
        shown = rows.head(_SHOWN_ROWS)
        caption = f"{self.headline}, {len(shown)} of {len(rows):,} rows" if len(rows) else ""
        return title, remarks, figures, caption, shown


def _records(table: pd.DataFrame) -> list[dict[str, object]]:
    return [{k: v for k, v in row.items() if pd.notna(v)} for row in table.to_dict("records")]


def _short(value: float) -> str:
    return f"{value:.0f}" if 100 <= abs(value) < 1e9 else f"{value:.3g}"
