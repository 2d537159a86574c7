# Prints the CPU microseconds that predict() takes for one driver on a 99-level fit.
suppressMessages(library(quantreg))
args <- commandArgs(trailingOnly = TRUE)
drivers <- subset(read.csv(args[1]), Speed_km > 0)
fit <- rq(as.formula(args[2]), tau = 1:99 / 100, data = drivers, method = "fn")
singles <- split(drivers[1:1000, ], 1:1000)
seconds <- replicate(7, sum(system.time(for (driver in singles) predict(fit, driver))[c("user.self", "sys.self")]))
cat(1e6 * median(seconds) / length(singles))
