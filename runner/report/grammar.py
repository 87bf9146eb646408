"""What may be declared under `report`. docs/reference/reports.md describes each key."""

import re
from typing import Annotated, Any, Literal, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PositiveFloat,
    PositiveInt,
    ValidationError,
    model_validator,
)

from nia.core.errors import InputError, require, unknown
from runner.report.wording import check_template, text

T = TypeVar("T")
COLOURS = {
    "blue": "#0f6fb5",
    "orange": "#e8890c",
    "green": "#11966b",
    "red": "#d23b3b",
    "purple": "#8156b8",
    "sky": "#4fb8e6",
    "brown": "#8a5a3c",
    "pink": "#e377b8",
    "olive": "#a3a71c",
    "black": "#23272e",
    "grey": "#a4abb5",
}


def _colour(name: str) -> str:
    name = name.lower().replace("gray", "grey")
    if name not in COLOURS and not re.fullmatch(r"#[0-9a-f]{6}", name):
        raise unknown("colour", name, [*COLOURS, "'#rrggbb'"])
    return COLOURS.get(name, name)


Several = Annotated[list[T], BeforeValidator(lambda v: v if isinstance(v, list) else [v])]
Template = Annotated[str, AfterValidator(check_template)]
Value = Annotated[str, BeforeValidator(text)]  # a cell, compared as text
Scale = Literal["linear", "log", "symlog"]
Range = tuple[float | None, float | None]


class Node(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, given: Any) -> Any:
        for key in given if isinstance(given, dict) else ():
            if key not in cls.model_fields:
                raise unknown("key", key, cls.model_fields)
        return given


class Condition(Node):
    values: Several[Value] | None = None
    without: Several[Value] = []
    extreme: Literal["highest", "lowest"] | None = None
    min: float | None = None
    max: float | None = None
    above: float | None = None
    below: float | None = None


def _condition(given: Any) -> Any:
    if isinstance(given, dict):
        return given
    return {"extreme": given} if given in ("highest", "lowest") else {"values": given}


class Rows(Node):
    """Some rows of a result table."""

    table: str
    where: dict[str, Annotated[Condition, BeforeValidator(_condition)] | None] = {}
    sort: Several[str] = []
    top: PositiveInt | None = None


Source = Annotated[Rows, BeforeValidator(lambda v: {"table": v} if isinstance(v, str) else v)]


class Mark(Rows):
    table: str = ""
    x: float | str | None = None
    y: float | str | None = None
    label: Template = ""
    panel: str | None = None
    span: bool = False

    @model_validator(mode="after")
    def _has_position(self) -> "Mark":
        require(self.x is not None or self.y is not None, "A mark needs x, y or both.")
        return self


class Highlight(Rows):
    table: str = ""
    edges: list[tuple[Value, Value]] = []
    label: str = ""


class Figure(Rows):
    kind: str
    title: str = ""
    caption: str = ""
    each: str | None = None
    most: PositiveInt = 12
    names: dict[Value, str] = {}
    scope: Literal["run", "sweep", "both"] = "both"
    order: float = 0
    optional: bool = False
    private: bool = False
    page: Literal["samples", "quality"] = "samples"  # of a private figure
    across: Several[str] = []


class Statement(Figure):
    table: str = "metrics"
    text: Template


class Table(Figure):
    top: PositiveInt | None = 15
    show: Several[str] = []


class Explorer(Figure):
    nodes: str = "nodes"
    node_colour: str = "module"
    node_group: str = "module"
    max_edges: PositiveInt = 3000


class Drawing(Figure):
    facet: Several[str] = []
    colour: str | None = None
    colours: dict[Value, Annotated[str, AfterValidator(_colour)]] = {}
    ordered: bool = False
    colour_limit: PositiveFloat | None = None
    max_panels: PositiveInt = 60
    columns: PositiveInt | None = None
    size: tuple[PositiveFloat, PositiveFloat] | None = None


class NetworkFigure(Drawing):
    style: str | None = None
    width: str | None = None
    background: Source | None = None
    highlight: Highlight | None = None
    nodes: Source | None = None
    node_colour: str | None = None
    node_size: str | None = None
    node_group: str | None = None
    n_labels: Annotated[int, Field(ge=0)] = 12
    max_edges: PositiveInt = 3000


class Chart(Drawing):
    x: Template
    y: Annotated[Several[str], Field(min_length=1)]
    x_scale: Scale = "linear"
    y_scale: Scale = "linear"
    x_range: Range = (None, None)
    y_range: Range = (None, None)
    marks: Several[Mark] = []
    free: bool = False


class Averaged(Chart):
    spread: Literal["sd", "ci", "interval", "none"] = "sd"
    band: tuple[str, str] | None = None


class Bar(Averaged):
    pass


class Line(Averaged):
    style: str | None = None
    overlay: str | None = None
    peak: bool = False


class Scatter(Chart):
    point_size: str | None = None
    diagonal: bool = False
    label: Template | None = None
    n_labels: Annotated[int, Field(ge=0)] = 12


class Histogram(Chart):
    y: Several[str] = []
    bins: PositiveInt = 40


class Heatmap(Chart):
    colour: str
    stars: str | None = None


class Volcano(Scatter):
    q: str = "q"
    x_otherwise: str | None = None


KINDS: dict[str, type[Figure]] = {
    "line": Line,
    "bar": Bar,
    "interval": Bar,
    "scatter": Scatter,
    "histogram": Histogram,
    "heatmap": Heatmap,
    "volcano": Volcano,
    "network": NetworkFigure,
    "explorer": Explorer,
    "table": Table,
    "statement": Statement,
}


class Report(Node):
    title: str = ""
    rank_by: Several[str] = ["aupr", "auroc", "mcc", "f1", "pagerank_mae"]
    figures: dict[str, dict[str, Any] | None] | None = None

    def declared(self) -> dict[str, Figure]:
        """The figures by name, in the order of the page."""
        figures = {name: _figure(name, keys) for name, keys in (self.figures or {}).items() if keys}
        return dict(sorted(figures.items(), key=lambda item: item[1].order))


def read_report(config: dict[str, Any] | None) -> Report:
    return _validated(Report, config or {}, "report")


def check_report(config: dict[str, Any] | None) -> None:
    """Raise InputError for anything under `report` that could not be drawn whatever the data."""
    read_report(config).declared()


def _figure(name: str, keys: dict[str, Any]) -> Figure:
    path = f"report.figures.{name}"
    require(
        re.fullmatch(r"\w[\w-]*", name),
        f"{path}: a figure's name becomes a file name, so use letters, digits, _ and - only.",
    )
    require("kind" in keys, f"{path} needs a kind: one of {', '.join(KINDS)}.")
    if str(keys["kind"]) not in KINDS:
        raise unknown(f"{path}.kind", keys["kind"], KINDS)
    given = {key: value for key, value in keys.items() if value is not None or key == "top"}
    return _validated(KINDS[keys["kind"]], given, path)


N = TypeVar("N", bound=Node)


def _validated(model: type[N], given: dict[str, Any], path: str) -> N:
    try:
        return model.model_validate(given)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join([path, *map(str, first["loc"])])
        raise InputError(f"{place}: {first['msg'].removeprefix('Value error, ')}") from None
