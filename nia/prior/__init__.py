"""Known networks, to guide a cutoff or to score a result: `from_file(data, "known.csv")`."""

from nia.prior.atlas import from_atlas
from nia.prior.auto import from_names
from nia.prior.derived import difference, from_annotation, from_model, held_out
from nia.prior.files import from_file, read_network
from nia.prior.genes import from_corum, from_gmt, from_string, read_gene_sets
from nia.prior.human_gem import from_human_gem
from nia.prior.igg import from_igg, igg_network
from nia.prior.reactions import from_reactions

__all__ = [
    "difference",
    "from_annotation",
    "from_atlas",
    "from_corum",
    "from_file",
    "from_gmt",
    "from_human_gem",
    "from_igg",
    "from_model",
    "from_names",
    "from_reactions",
    "from_string",
    "held_out",
    "igg_network",
    "read_gene_sets",
    "read_network",
]
