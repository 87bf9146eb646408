# IgG glycoforms of the same subclass.
_target_: nia.prior.from_igg
rule: subclass
