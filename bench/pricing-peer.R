# price RESULT POLICIES OUT: joins scores to claims, measures held-out lift, and writes capped, neutral relativities.
# explain RESULT ID: looks one driver up. Neither checks its input or writes a report.
args <- commandArgs(trailingOnly = TRUE)
is_csv <- function(file) endsWith(file, ".csv")
read_table <- function(file, columns = NULL) {
  if (!is_csv(file)) return(nanoparquet::read_parquet(file, col_select = columns))
  classes <- sapply(read.csv(file, nrows = 100), function(column) if (is.numeric(column)) "numeric" else "character")
  if (!is.null(columns)) classes[!names(classes) %in% columns] <- "NULL"
  read.csv(file, colClasses = classes)
}
parts <- list.files(file.path(args[2], "scores"), full.names = TRUE)

if (args[1] == "explain") {
  for (part in parts) if (args[3] %in% read_table(part, "id")$id) print(subset(read_table(part), id == args[3]))
  quit()
}

scores <- lapply(parts, read_table, c("id", "score"))
book <- read_table(args[3])
score <- unlist(lapply(scores, `[[`, "score"))[match(book$id, unlist(lapply(scores, `[[`, "id")))]
sums <- rowsum(cbind(claims = book$claims, tariff = book$tariff), 100 * (seq_along(score) %% 10) + score)
cells <- data.frame(sums, score = as.integer(rownames(sums)) %% 100, fold = as.integer(rownames(sums)) %/% 100)
held_out <- function(formula, k) {
  means <- predict(glm(formula, poisson, cells[cells$fold != k, ]), cells[cells$fold == k, ], type = "response")
  sum(poisson()$dev.resids(cells$claims[cells$fold == k], means, 1))
}
print(sum(sapply(0:9, function(k) {
  held_out(claims ~ offset(log(tariff)), k) - held_out(claims ~ qnorm(score / 100) + offset(log(tariff)), k)
})))

by_score <- rowsum(cells[c("claims", "tariff")], cells$score)
band <- 1 + floor(5 * (cumsum(by_score$tariff) - by_score$tariff / 2) / sum(by_score$tariff))
bands <- rowsum(by_score, band)
capped <- function(factor) pmin(pmax(factor * cummax(bands$claims / bands$tariff), 0.8), 1.25)
relativity <- capped(uniroot(function(factor) weighted.mean(capped(factor), bands$tariff) - 1, c(0.1, 10))$root)
prices <- data.frame(id = book$id, band = band[score], relativity = relativity[band[score]])
if (is_csv(args[4])) write.csv(prices, args[4], row.names = FALSE) else nanoparquet::write_parquet(prices, args[4])
