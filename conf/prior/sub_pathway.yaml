# Metabolites of the same sub-pathway, as Metabolon annotates them.
_target_: nia.prior.from_annotation
column: sub_pathway
