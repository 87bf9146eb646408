# Substrates and products, from an SBML model or a table of pairs, matched by KEGG or HMDB id.
_target_: nia.prior.from_reactions
path: ???
compounds: null  # a table with the KEGG or HMDB ids of the pairs' own ids
currency: null  # names or ids that make no edge; null is water, ATP, NAD and the like
widen: ${default:}  # true takes features that the model lacks to have no edges
