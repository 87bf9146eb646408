# The IgG glycosylation pathway, for features named like IgG1_G0F.
_target_: nia.prior.from_igg
rule: pathway
