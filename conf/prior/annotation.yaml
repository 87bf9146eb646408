# Features that share a value of one annotation, such as a lipid class.
_target_: nia.prior.from_annotation
column: ???
