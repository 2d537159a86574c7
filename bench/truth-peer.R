# Rscript truth-peer.R INPUT OUTPUT KIND: each driver's mid-rank under the gamlss law that an actuary would choose.
args <- commandArgs(trailingOnly = TRUE)
suppressMessages(library(gamlss))
drivers <- read.csv(args[1], stringsAsFactors = TRUE)
kind <- args[3]
terms <- if (nlevels(drivers$region) > 20) y ~ log(km) + urban + random(region) else y ~ log(km) + urban + region
control <- gamlss.control(trace = FALSE, n.cyc = 50)
y <- drivers$y
if (kind == "counts") {
  fit <- gamlss(terms, family = NBI, data = drivers, control = control)
  share <- function(q) ifelse(q < 0, 0, pNBI(pmax(q, 0), fitted(fit), fitted(fit, "sigma")))
  score <- 50 * (share(y - 1) + share(y))
} else if (kind == "zeros") {
  fit <- gamlss(terms, nu.formula = terms[-2], family = ZAGA, data = drivers, control = control)
  score <- ifelse(y == 0, 50, 100) * pZAGA(y, fitted(fit), fitted(fit, "sigma"), fitted(fit, "nu"))
} else if (kind == "smooth") {
  fit <- gamlss(terms, family = LOGNO, data = drivers, control = control)
  score <- 100 * pLOGNO(y, fitted(fit), fitted(fit, "sigma"))
} else {
  # gamlss itself has no censored law, so a cap gets its skew normal.
  fit <- gamlss(terms, sigma.formula = ~ log(km), family = SN2, data = drivers, control = control)
  score <- 100 * pSN2(y, fitted(fit), fitted(fit, "sigma"), fitted(fit, "nu"))
}
write.csv(data.frame(id = drivers$id, score = pmin(pmax(round(score), 1), 99)), args[2], row.names = FALSE)
