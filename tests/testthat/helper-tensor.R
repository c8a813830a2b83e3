lp <- function(x, p) if (is.infinite(p)) max(abs(x), 0) else sum(abs(x)^p)^(1 / p)

roughness <- function(a, p = 2, q = p) lp(diff(a), p) / lp(a, q)

expect_refusal <- function(call, message) expect_error(call, message, class = "nonneg_error")
