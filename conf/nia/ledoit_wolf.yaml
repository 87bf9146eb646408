# Peer: the partial correlations of scikit-learn's Ledoit-Wolf estimator.
_target_: nia.infer.Estimator
model:
  _target_: sklearn.covariance.LedoitWolf
attribute: precision_
