# Writes one tiny made-up table as each of Bioconductor's containers, and into a crowded workspace.
# Run in this folder: Rscript make.R
suppressMessages({library(SummarizedExperiment); library(edgeR); library(survival)})
counts <- matrix(c(1L, 4L, 2L, 6L, 3L, 0L), 2, dimnames = list(c("a", "b"), c("s1", "s2", "s3")))
samples <- data.frame(arm = factor(c("x", "y", "x")), row.names = colnames(counts))
genes <- data.frame(symbol = c("A", "B"), row.names = rownames(counts))
ranges <- GRanges("1", IRanges(c(a = 1, b = 9), width = 5), symbol = genes$symbol)
names(ranges) <- rownames(counts)
exons <- split(unname(ranges), rownames(counts))
mcols(exons) <- genes

plain <- SummarizedExperiment(list(tpm = counts / 9, counts = counts), genes, colData = samples)
metadata(plain)$design <- ~arm
ranged <- SummarizedExperiment(list(counts), rowRanges = ranges, colData = samples)
sparse <- Matrix::Matrix(counts, sparse = TRUE)
listed <- SummarizedExperiment(list(counts = sparse), rowRanges = exons, colData = samples)
eset <- ExpressionSet(counts, AnnotatedDataFrame(samples), AnnotatedDataFrame(genes))
dge <- DGEList(counts, samples = samples, genes = genes)
save(plain, ranged, listed, eset, dge, file = "containers.RData", compress = "xz")

table <- data.frame(t(counts), drawn = as.Date("2020-03-01") + c(0, NA, 2))
table$outcome <- Surv(c(5, 6, 7), c(1, 0, 1))
helper <- function(x) x
save(helper, table, file = "crowded.RData")
