# gamlss's part of the peer: Rscript fleet-peer.R TOTALS SCORES
# It fits and scores each behaviour in one window, and no more: no overall score, habit, change or report.
suppressMessages({
  library(gamlss)
  library(splines)
})
files <- commandArgs(trailingOnly = TRUE)
totals <- as.data.frame(nanoparquet::read_parquet(files[1]))
drivers <- na.omit(totals[!is.na(totals$km) & totals$km >= 100, c(
  "driver", "age", "area", "km", "speeding_km", "harsh_brakes", "phone_minutes", "sharp_turns"
)])
terms <- "~ ns(log(km), 5) + ns(age, 5) + area"
scores <- drivers["driver"]
for (behaviour in c("harsh_brakes", "sharp_turns")) {
  y <- drivers[[behaviour]]
  fit <- gamlss(as.formula(paste(behaviour, terms)), family = NBI, data = drivers, trace = FALSE)
  share <- function(y) pNBI(y, fitted(fit, "mu"), fitted(fit, "sigma"))
  scores[[behaviour]] <- 50 * (share(y) + ifelse(y > 0, share(pmax(y - 1, 0)), 0))
}
for (behaviour in c("speeding_km", "phone_minutes")) {
  y <- drivers[[behaviour]]
  fit <- gamlss(as.formula(paste(behaviour, terms)), nu.formula = as.formula(terms), family = ZAGA, data = drivers, trace = FALSE)
  scores[[behaviour]] <- ifelse(y > 0, 100, 50) * pZAGA(y, fitted(fit, "mu"), fitted(fit, "sigma"), fitted(fit, "nu"))
}
nanoparquet::write_parquet(scores, files[2])
