# Direct associations, with p-values that hold at any number of samples and features.
_target_: nia.infer.Direct
