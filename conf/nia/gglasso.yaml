# Peer: the graphical lasso of GGLasso, at a penalty of `scale` x sqrt(ln p / n).
_target_: nia.infer.Command
command: ["{python}", "{code}", "{input}", "{output}", "{scale}"]
install: pip install gglasso
scale: 1.0
code: |
  import importlib.util, sys
  import numpy as np, pandas as pd
  if not importlib.util.find_spec("gglasso"):
      sys.exit(127)
  from gglasso.solver.single_admm_solver import block_SGL
  x = pd.read_csv(sys.argv[1])
  penalty = float(sys.argv[3]) * np.sqrt(np.log(x.shape[1]) / len(x))
  theta = block_SGL(np.corrcoef(x.T), penalty, np.eye(x.shape[1]), tol=1e-5, rtol=1e-3)["Theta"]
  sizes = np.sqrt(theta.diagonal())
  pd.DataFrame(-theta / np.outer(sizes, sizes), x.columns, x.columns).to_csv(sys.argv[2])
