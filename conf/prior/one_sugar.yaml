# IgG glycoforms of one subclass that differ by one sugar.
_target_: nia.prior.from_igg
rule: one_sugar
