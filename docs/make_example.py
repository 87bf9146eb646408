"""Write examples/simulated_plasma.csv: python docs/make_example.py

Forty simulated people, on edges that replicate in the atlas's blood cohorts. One usual edge is
taken out, and one is put in that no cohort has.
"""

from pathlib import Path

import nia
from nia.simulate.gaussian import gaussian

COMPOUNDS = """leucine isoleucine valine phenylalanine tyrosine tryptophan kynurenine kynurenate
methionine serine glycine threonine alanine proline glutamine glutamate aspartate asparagine
ornithine citrulline lysine histidine taurine hypotaurine creatine creatinine urea urate xanthine
hypoxanthine lactate pyruvate glucose mannose citrate malate fumarate succinate 2-hydroxybutyrate
3-hydroxybutyrate 2-aminobutyrate betaine choline dimethylglycine carnitine acetylcarnitine
propionylcarnitine hexanoylcarnitine octanoylcarnitine decanoylcarnitine caffeine paraxanthine
theobromine theophylline palmitate stearate oleate linoleate myristate palmitoleate cortisol
cortisone hippurate arginine uridine pseudouridine 3-methyl-2-oxovalerate
4-methyl-2-oxopentanoate 3-methyl-2-oxobutyrate""".split()  # noqa: SIM905

if __name__ == "__main__":
    known = nia.plan_study(COMPOUNDS, material="blood").tables["known_edges"]
    pairs = known[["source", "target"]].to_numpy().tolist()
    pairs = [pair for pair in pairs if not {"cortisol", "cortisone"} & set(pair)]
    network = nia.Network.from_pairs([*pairs, ("cortisol", "taurine")], COMPOUNDS)
    values = gaussian(network, 40, strength=0.9, intensities="raw").values
    table = values.set_axis([f"simulated_{k + 1}" for k in range(40)]).rename_axis("sample")
    table.to_csv(Path(__file__).parent / "examples/simulated_plasma.csv", float_format="%.4g")
