# Writes small simulated stand-ins with the structure of the published TCGA workspaces.
# Run in this folder: Rscript make.R
set.seed(1)
genes <- paste0("G", 1:12)
mrna <- t(apply(matrix(rnorm(80 * 12), 80), 1, stats::filter, 0.8, "recursive"))  # a chain
dimnames(mrna) <- list(paste0("S", 1:80), genes)
save(mrna, file = "expression.RData")

adj_string <- Matrix::sparseMatrix(
  i = c(1:11, 2:12), j = c(2:12, 1:11), x = rep(c(200, rep(900, 10)), 2),
  dimnames = list(genes, genes)
)
save(adj_string, file = "string.RData")

corum <- matrix(0, 6, 6, dimnames = list(genes[1:6], genes[1:6]))
corum["G3", "G4"] <- corum["G4", "G3"] <- 1
save(corum, file = "corum.RData")

setClass("Pathway", representation(title = "character", protEdges = "data.frame", timestamp = "Date"))
pathway <- function(title, src, dest) new(
  "Pathway", title = title, timestamp = as.Date("2018-01-01"),
  protEdges = data.frame(src_type = factor("SYMBOL"), src = src, dest = factor(dest))
)
pws <- list(
  Chain = pathway("Chain", genes[1:11], genes[2:12]),
  Unmeasured = pathway("Unmeasured", c("G1", "X1", "X2"), c("X1", "X2", "X3"))
)
save(pws, file = "pathways.RData")
