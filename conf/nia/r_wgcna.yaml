# Peer: the topological overlap of R's WGCNA.
_target_: nia.infer.Command
command: [Rscript, "{code}", "{input}", "{output}", "{power}"]
install: apt install r-cran-wgcna
power: 6
code: |
  if (!requireNamespace("WGCNA", quietly = TRUE)) quit(status = 127)
  args <- commandArgs(TRUE)
  x <- as.matrix(read.csv(args[1], check.names = FALSE))
  overlap <- WGCNA::TOMsimilarity(WGCNA::adjacency(x, power = as.numeric(args[3])))
  write.csv(matrix(overlap, ncol(x), dimnames = list(colnames(x), colnames(x))), args[2])
