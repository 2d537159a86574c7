# Rscript paper-method.R INPUT OUTPUT FORMULA: the first paper's method as a careful R user would write it.
# Thirteen exact fits, linear interpolation to 99 levels, and the nearest level for each driver.
args <- commandArgs(trailingOnly = TRUE)
suppressMessages(library(quantreg))
is_csv <- endsWith(args[1], ".csv")
drivers <- if (is_csv) read.csv(args[1]) else nanoparquet::read_parquet(args[1])
formula <- as.formula(args[3])
response <- all.vars(formula)[1]
observed <- drivers[[response]]
if (is.call(formula[[2]])) drivers[[response]] <- pmax(observed, min(observed[observed > 0]) / 2)
y <- eval(formula[[2]], drivers)
x <- model.matrix(formula, drivers)
rownames(x) <- NULL

anchors <- pmin(pmax(round(100 * (0:12) / 12), 1), 99)
set.seed(1)
method <- if (length(args) > 3) args[4] else "pfn"
fitted <- suppressWarnings(sapply(anchors / 100, function(tau) rq.fit(x, y, tau, method = method)$coefficients))
planes <- t(apply(fitted, 1, function(path) approx(anchors, path, 1:99)$y))

score <- integer(length(y))
for (first in seq(1, length(y), by = 10000)) {
  rows <- first:min(first + 9999, length(y))
  score[rows] <- max.col(-abs(x[rows, , drop = FALSE] %*% planes - y[rows]), ties.method = "first")
}
scores <- data.frame(id = drivers$id, score, observed)
if (is_csv) write.csv(scores, args[2], row.names = FALSE) else nanoparquet::write_parquet(scores, args[2])
