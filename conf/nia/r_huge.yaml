# Peer: R's huge. A pair scores the number of penalties at which it is an edge.
_target_: nia.infer.Command
command: [Rscript, "{code}", "{input}", "{output}", "{method}", "{penalties}"]
install: apt install r-cran-huge, or micromamba install -c conda-forge r-huge
method: mb  # neighbourhood selection, or glasso
penalties: 40
code: |
  if (!requireNamespace("huge", quietly = TRUE)) quit(status = 127)
  args <- commandArgs(TRUE)
  x <- as.matrix(read.csv(args[1], check.names = FALSE))
  fit <- huge::huge(huge::huge.npn(x), method = args[3], nlambda = as.numeric(args[4]))
  counts <- as.matrix(Reduce(`+`, fit$path))
  write.csv(matrix(counts, ncol(x), dimnames = list(colnames(x), colnames(x))), args[2])
