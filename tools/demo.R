# Installs what is missing and the package, fits real data, prints the fit and saves a plot.
source("tools/setup.R")
set_up()

# Eleven measurements of 32 cars, standardised, so of both signs.
set.seed(1)
fit <- nonneg::snmf(as.data.frame(scale(datasets::mtcars)), rank = 3)
print(fit)

grDevices::png("demo.png", width = 1500, height = 900, res = 170)
plot(fit, "basis")
invisible(grDevices::dev.off())
cat("The components are drawn in demo.png.\n")
