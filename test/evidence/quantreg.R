# Writes quantreg.json: what R's quantreg finds on the simulated drivers of book.ts.
# Run it in this folder: Rscript quantreg.R
library(quantreg)
library(splines)

book <- function(rows) {
  script <- paste0(
    "import('./book.ts').then(({ book }) => { const all = book(", rows, ");",
    "console.log([Object.keys(all[0]), ...all.map(Object.values)].join('\\n')); })"
  )
  read.csv(text = system2("node", c("-e", shQuote(script)), stdout = TRUE))
}
numbers <- function(values) paste0("[", paste(sprintf("%.12g", values), collapse = ", "), "]")
taus <- c(0.01, 0.1, 0.25, 0.5, 0.75, 0.9, 0.99)
loss <- function(residuals, tau) sum(residuals * (tau - (residuals < 0)))

# A weight is a count of copies, so R is given the copies.
case <- function(name, rows, formula, weighted = FALSE) {
  data <- book(rows)
  if (weighted) data <- data[rep(seq_len(rows), data$copies), ]
  levels <- sapply(taus, function(tau) {
    # rq warns where several fits have the least loss; their standard errors differ.
    unique <- TRUE
    fit <- withCallingHandlers(rq(as.formula(formula), tau, data), warning = function(w) {
      unique <<- FALSE
      invokeRestart("muffleWarning")
    })
    table <- summary(fit, se = "ker")$coefficients
    y <- log(data$speeding)
    sprintf(
      '{"tau": %g, "unique": %s, "loss": %.12g, "pseudoR1": %.12g, "standardErrors": %s, "pValues": %s}',
      tau, tolower(unique), loss(resid(fit), tau), 1 - loss(resid(fit), tau) / loss(y - quantile(y, tau, type = 1), tau),
      numbers(table[, 2]), numbers(table[, 4])
    )
  })
  sprintf(
    '{"name": "%s", "rows": %d, "formula": "%s", "weighted": %s, "levels": [%s]}',
    name, rows, formula, tolower(weighted), paste(levels, collapse = ",\n")
  )
}

plain <- "log(speeding) ~ log(km) + urban + age + region"
cases <- c(
  case("few rows", 151, plain),
  case("a small book", 2000, plain),
  case("more rows than the audit samples", 60001, plain),
  case("weights", 2000, plain, weighted = TRUE),
  case("interactions", 2000, "log(speeding) ~ log(km) * region + urban:age"),
  case("splines", 2000, "log(speeding) ~ ns(km, 4) + ns(age, 3) + urban"),
  case("weighted splines", 2000, "log(speeding) ~ ns(log(km), 4) + urban", weighted = TRUE)
)
writeLines(paste0("[", paste(cases, collapse = ",\n"), "]"), "quantreg.json")
