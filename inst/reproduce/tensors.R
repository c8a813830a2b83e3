# Table 1 of Durand, Roueff, Jicquel and Paul, "Factorisation non-negative de tenseurs partiellement
# observes sous contrainte de regularite". From the top of the checkout:
#   Rscript inst/reproduce/tensors.R [tensors] [masks]
# The paper has 15 tensors and 10 masks for each cell of its table.
library(nonneg)

repeats <- c(tensors = 15, masks = 10)
given <- as.integer(commandArgs(trailingOnly = TRUE))
repeats[seq_along(given)] <- given

as_published <- fit_control(max_iter = 1000, tol = 1e-6)
constraint <- tv_constraint(rho = c(1 / 50, 1 / 50, Inf))

methods <- list(
  paper = function(x, rank) {
    ntf_masked(x, rank, smooth = constraint, solver = "admm", init = "svd", control = as_published)
  },
  wopt = function(x, rank) {
    ntf_masked(x, rank, solver = "wopt", init = "svd", control = as_published)
  },
  default = function(x, rank) ntf_masked(x, rank)
)

# Whether the constraint that this mask sets allows the true factors at all.
is_feasible <- function(data, x) {
  bound <- 0.9 * max_complexity(!is.na(x), constraint$rho)$value / 50
  all(vapply(data$factors[1:2], function(factor) all(colSums(diff(factor)^2) <= bound^2), NA))
}

# A component is found if the cosines of its three columns multiply to 0.99^3 or more.
one_mask <- function(data, missing) {
  x <- replace(data$x, stats::runif(length(data$x)) < missing, NA)
  found <- vapply(methods, FUN.VALUE = NA, function(method) {
    # The paper stops at 1,000 iterations, converged or not.
    fit <- suppressWarnings(method(x, length(data$lambda)))
    all(match_components(fit, data)$similarity >= 0.99^3)
  })
  c(found, feasible = is_feasible(data, x))
}

one_cell <- function(missing, rank, shape) {
  runs <- do.call(cbind, replicate(repeats[["tensors"]], simplify = FALSE, {
    data <- simulate_tensor(c(50, 50, 50), rank, shape = shape)
    replicate(repeats[["masks"]], one_mask(data, missing))
  }))
  data.frame(shape, rank, missing, runs = ncol(runs), t(round(100 * rowMeans(runs), 1)))
}

set.seed(1)
cells <- expand.grid(
  missing = c(0.25, 0.5, 0.7), rank = c(3, 6), shape = c("vanishing", "positive"),
  stringsAsFactors = FALSE
)
results <- do.call(rbind, .mapply(one_cell, cells, NULL))
print(results)
utils::write.csv(results, "inst/reproduce/results/tensors.csv", row.names = FALSE)
