# Integer matrices whose ranks were found in exact rational arithmetic.
read_oracles <- function() {
  read <- function(file) {
    utils::read.delim(testthat::test_path("fixtures", file))[c("x", "rank", "semi_rank")]
  }
  table <- rbind(read("semi-rank-named.tsv"), read("semi-rank-random.tsv"))
  table$x <- lapply(strsplit(table$x, ";"), function(rows) {
    do.call(rbind, lapply(strsplit(rows, " "), as.double))
  })
  table
}

safe_lengths <- function(x) apply(x, 2, norm, type = "2")

spread_scales <- function(x, orders) sweep(x, 2, 10^(orders * (stats::runif(ncol(x)) - 0.5)), "*")

# The largest error of a column of w h, relative to its length. A zero column must be exact.
worst_column_error <- function(factors, x) {
  max(safe_lengths(factors$w %*% factors$h - x) / pmax(safe_lengths(x), 1e-320))
}

holds_certificate <- function(result, x, tolerance = 1e-11) {
  used <- colSums(x != 0) > 0
  if (result$semi_rank == result$rank) {
    return(all(crossprod(x, result$certificate$alpha)[used] > 0))
  }
  weights <- result$certificate$weights
  all(weights >= 0, weights[!used] == 0, abs(sum(weights) - 1) < 1e-12) &&
    norm(x %*% weights, "2") <= tolerance * sum(weights * safe_lengths(x))
}

quiet_semi_rank <- function(...) suppressWarnings(semi_rank(...), classes = "nonneg_fragile")

# Unit columns in a random frame. A face of their hull surrounds the point at `margin` along one
# axis, and the other columns lie beyond it.
plant_margin <- function(margin, rank = 10, rows = rank + 3, cols = 60) {
  face <- matrix(stats::rnorm((rank - 1)^2), rank - 1)
  face <- cbind(face, -face %*% stats::runif(rank - 1, 0.2, 1))
  face <- rbind(margin, sweep(face, 2, safe_lengths(face) / sqrt(1 - margin^2), "/"))
  rest <- matrix(stats::rnorm(rank * (cols - rank)), rank)
  rest[1, ] <- abs(rest[1, ]) + 0.5
  frame <- qr.Q(qr(matrix(stats::rnorm(rows * rank), rows)))
  (frame %*% cbind(face, rest))[, sample(cols)]
}

plant_rank <- function(rows, cols, rank, draw = stats::rnorm) {
  matrix(draw(rows * rank), rows) %*% matrix(draw(rank * cols), rank)
}

squared_distances <- function(order) outer(seq_len(order), seq_len(order), "-")^2

# Rank 3, non-negative rank 4.
square_slack <- rbind(c(1, 1, 0, 0), c(1, 0, 1, 0), c(0, 1, 0, 1), c(0, 0, 1, 1))
