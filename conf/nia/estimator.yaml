# Your own estimator, as scikit-learn has them (docs/guides/own-methods.md).
_target_: nia.infer.Estimator
model:
  _target_: ???
attribute: ${default:}
