# Rscript solver-peer.R FOLDER METHOD: fits the design in FOLDER, and prints the CPU seconds that took.
# Writes one row of coefficients for each level. Reading, loading and making the matrix sparse are not timed.
args <- commandArgs(trailingOnly = TRUE)
doubles <- function(name) readBin(file.path(args[1], name), "double", file.size(file.path(args[1], name)) / 8)
y <- doubles("y")
x <- matrix(doubles("x"), nrow = length(y), byrow = TRUE)
levels <- doubles("levels")
method <- args[2]
suppressMessages(library(quantreg))
if (method == "conquer") covariates <- x[, -1, drop = FALSE]
if (method == "conquer") invisible(loadNamespace("conquer"))
if (method == "sfn") sparse <- SparseM::as.matrix.csr(x)

cpu_seconds <- function() sum(proc.time()[c("user.self", "sys.self")])
fit_one <- function(level) {
  if (method == "sfn") return(rq.fit.sfn(sparse, y, tau = level)$coefficients)
  if (method == "conquer") return(conquer::conquer(covariates, y, tau = level)$coeff)
  rq.fit(x, y, tau = level, method = method)$coefficients
}
set.seed(1)
invisible(gc())
start <- cpu_seconds()
planes <- suppressWarnings(if (method == "pfnb") rq.fit.pfnb(x, y, levels)$coefficients else sapply(levels, fit_one))
cat(cpu_seconds() - start, "\n")
writeBin(as.vector(planes), file.path(args[1], "planes"))
