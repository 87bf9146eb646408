# Peer: R's GeneNet, with its p-values.
_target_: nia.infer.Command
command: [Rscript, "{code}", "{input}", "{output}"]
install: micromamba install -c conda-forge r-genenet
code: |
  if (!requireNamespace("GeneNet", quietly = TRUE)) quit(status = 127)
  args <- commandArgs(TRUE)
  x <- as.matrix(read.csv(args[1], check.names = FALSE))
  tests <- GeneNet::network.test.edges(GeneNet::ggm.estimate.pcor(x), plot = FALSE)
  ends <- data.frame(source = colnames(x)[tests$node1], target = colnames(x)[tests$node2])
  write.csv(cbind(ends, score = tests$pcor, p = tests$pval), args[2], row.names = FALSE)
