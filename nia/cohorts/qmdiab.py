"""QMDiab: Metabolon profiles of 310 people, as published with the R package MoDentify."""

from collections.abc import Mapping
from pathlib import Path
from typing import Literal

import pandas as pd

from nia.cohorts.download import Remote, fetch
from nia.cohorts.workspace import workspace_object
from nia.dataset import Dataset
from nia.errors import require
from nia.notes import Note

_ANNOTATIONS = {
    "Super.pathway": "super_pathway",
    "Sub.pathway": "sub_pathway",
    "KEGG": "kegg",
    "HMDb_ID": "hmdb",
}


def load_qmdiab(
    path: Path | None = None,
    fluid: Literal["urine", "plasma", "saliva"] = "urine",
    mirror: str | None = None,
    checksums: Mapping[str, str] | None = None,
) -> Dataset:
    """One fluid's standardised metabolites. `path` is a folder with the three .RData files."""
    require(
        path is None or Path(path).is_dir(),
        f"{path} is not a folder with QMDiab's qmdiab.data.RData, qmdiab.annos.RData and "
        "qmdiab.phenos.RData. Read other data with dataset=table.",
    )

    def read(part: str) -> pd.DataFrame:
        name = f"qmdiab.{part}.RData"
        checksum = (checksums or {}).get(part, "")
        file = Path(path) / name if path else fetch(Remote(name, f"{mirror}/{name}", checksum))
        table = workspace_object(file, f"qmdiab.{part}")
        require(isinstance(table, pd.DataFrame), f"{file} holds no table.")
        return table.rename(columns=str)

    values, annotations, samples = read("data"), read("annos"), read("phenos")
    require(
        {"name", *_ANNOTATIONS} <= set(annotations) and len(samples) == len(values),
        f"The files in {path} are not QMDiab's. Read other data with dataset=table.",
    )
    prefix = f"{fluid[0].upper()}::"
    values = values.loc[:, values.columns.str.startswith(prefix)]
    features = annotations.set_index("name").reindex(values.columns)[list(_ANNOTATIONS)]
    features = features.apply(lambda column: column.astype("str").str.removeprefix(prefix))
    features = features.mask(features == "NA").rename(columns=_ANNOTATIONS)
    names, ids = values.columns.str.removeprefix(prefix), values.index.astype(str)
    text = (
        f"QMDiab {fluid}: {len(ids)} samples of {len(names):,} metabolites, "
        f"{features['super_pathway'].notna().sum():,} of them identified. This is not the cohort "
        "of Benedetti et al. 2020, which is private."
    )
    return Dataset(
        pd.DataFrame(values.to_numpy(float), ids, names),
        scale="standardised",
        name=f"QMDiab {fluid}",
        samples=samples.set_axis(ids),  # the files share their row order
        features=features.set_axis(names),
        notes=(Note(text, method=f"The data were the {fluid} metabolomes of the QMDiab study."),),
    )
