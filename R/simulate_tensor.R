#' A noisy, incomplete tensor with known components
#'
#' The test data of Durand et al.: a sum of rank-one terms of size 1, with Gaussian noise, and each
#' entry missing independently. The factors of the last mode are uniform on (0, 1). Those of the
#' other modes are the positive parts of random combinations of 7 cubic B-splines.
#'
#' The paper does not give the law of the spline coefficients. They are standard normal for
#' `"vanishing"`, drawn again until a fifth of the column is positive, and uniform on (0, 1) for
#' `"positive"`, whose components are nearly collinear and so much harder to tell apart.
#'
#' @param dim Two or more whole numbers, the size of each mode. Their names name the modes.
#' @param rank A whole number of components.
#' @param missing A number from 0 to 1: the chance that an entry is `NA`.
#' @param noise A number: the norm of the noise over that of the signal. The default is the paper's.
#' @param shape The factors of all modes but the last: smooth and `"vanishing"` on intervals, smooth
#'   and `"positive"`, or `"uniform"` like the last.
#' @return A list: `x`, the array of readings; `signal`, the complete array without noise;
#'   `factors`, a matrix with columns of unit length for each mode; and `lambda`, the components'
#'   sizes.
#' @inherit max_complexity references
#' @examples
#' data <- simulate_tensor(c(time = 40, wavelength = 30, sample = 10), rank = 3, missing = 0.5)
#' matplot(data$factors$time, type = "l")
#' @export
simulate_tensor <- function(dim = c(50, 50, 50), rank = 3, missing = 0, noise = 1 / 7,
                            shape = "vanishing") {
  if (!is.numeric(dim) || length(dim) < 2) abort_argument("dim", "two or more whole numbers", dim)
  dim <- vapply(dim, check_count, 0L, name = "dim")
  rank <- check_count(rank, "rank")
  missing <- check_number(missing, "missing", 0, 1)
  noise <- check_number(noise, "noise", min = 0)
  shape <- check_choice(shape, "shape", c("vanishing", "positive", "uniform"))
  check_memory(8 * prod(dim) * (4 + rank / dim[[1]]), sprintf("A %s array", format_dim(dim)))

  shapes <- c(rep(shape, length(dim) - 1), "uniform")
  factors <- Map(function(size, shape) unit_columns(random_factor(size, rank, shape)), dim, shapes)
  signal <- all_cells(factors)
  if (!is.null(names(dim))) dimnames(signal) <- lapply(factors, rownames)
  error <- stats::rnorm(length(signal))
  x <- signal + error * noise * sqrt(sum(signal^2) / sum(error^2))
  x[stats::runif(length(x)) < missing] <- NA
  list(x = x, signal = signal, factors = factors, lambda = rep(1, rank))
}

random_factor <- function(size, rank, shape) {
  if (shape == "uniform") return(matrix(stats::runif(size * rank), size))
  basis <- splines::splineDesign(c(0, 0, 0, 0:4 / 4, 1, 1, 1), seq(0, 1, length.out = size))
  draw <- if (shape == "positive") stats::runif else stats::rnorm
  curve <- function() {
    repeat {
      values <- pmax(drop(basis %*% draw(ncol(basis))), 0)
      if (sum(values > 0) >= size / 5) return(values)
    }
  }
  matrix(replicate(rank, curve()), size)
}
