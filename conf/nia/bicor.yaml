# Absolute biweight midcorrelation, which resists outliers.
_target_: nia.infer.Bicor
