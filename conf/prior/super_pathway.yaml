# Metabolites of the same super-pathway, as Metabolon annotates them.
_target_: nia.prior.from_annotation
column: super_pathway
