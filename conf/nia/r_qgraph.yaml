# Peer: the graphical lasso of R's qgraph, with its penalty chosen by EBIC.
_target_: nia.infer.Command
command: [Rscript, "{code}", "{input}", "{output}", "{gamma}"]
install: apt install r-cran-qgraph
gamma: 0.5
code: |
  if (!requireNamespace("qgraph", quietly = TRUE)) quit(status = 127)
  args <- commandArgs(TRUE)
  x <- as.matrix(read.csv(args[1], check.names = FALSE))
  write.csv(qgraph::EBICglasso(cor(x), nrow(x), as.numeric(args[3]), checkPD = FALSE), args[2])
