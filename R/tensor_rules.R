# From a `smooth` argument to what each mode must obey, with the constants that the data decides.

is_constraint <- function(smooth) inherits(smooth, "nonneg_tv_constraint")

check_smooth <- function(smooth) {
  if (!is.null(smooth) && !inherits(smooth, "nonneg_smooth_penalty") && !is_constraint(smooth)) {
    abort_argument("smooth", "made by `smooth_penalty()` or `tv_constraint()`", smooth)
  }
  smooth
}

# `strength`, `cyclic` and `radius` have a value for each mode.
smoothness_by_mode <- function(smooth, input) {
  order <- length(input$dim)
  rules <- list(
    smooth = smooth, strength = numeric(order), cyclic = logical(order), radius = rep(Inf, order)
  )
  if (is_constraint(smooth)) return(constrain_modes(rules, smooth, input))
  if (is.null(smooth)) return(rules)
  modes <- match_modes(smooth$modes, input$modes, "smooth")
  rules$strength[modes] <- if (is.numeric(smooth$strength)) smooth$strength else 1
  rules$cyclic[modes] <- smooth$cyclic
  rules
}

constrain_modes <- function(rules, constraint, input) {
  rho <- spread_by_mode(constraint$rho, input$modes, "rho", Inf)
  if (!any(is.finite(rho))) abort("`rho` must be finite for at least one mode.")
  if (is.null(constraint$complexity) || prod(input$dim) <= most_mask_cells) {
    rules$maximum <- max_complexity(input_mask(input), unname(rho), constraint$p, constraint$q)
    rules$smooth$complexity <- usable_complexity(constraint$complexity, rules$maximum)
  }
  rules$radius[is.finite(rho)] <- rho[is.finite(rho)] * rules$smooth$complexity
  c(rules, constraint[c("p", "q")])
}

usable_complexity <- function(complexity, maximum) {
  if (maximum$value == 0) {
    abort(
      paste(
        "The maximal complexity is 0, because nothing is observed at %s.",
        "Drop that slice, give its mode a finite `rho`, or use `smooth_penalty()`."
      ),
      attr(maximum, "box_text")
    )
  }
  if (is.null(complexity) && maximum$value == Inf) {
    abort("`tv_constraint()` needs a `complexity` for a complete tensor, which has no maximum.")
  }
  if (isTRUE(complexity >= maximum$value) && maximum$exact) {
    warn(
      "`complexity` is not below its maximum of %s, so filled values may grow without bound.",
      number(maximum$value)
    )
  }
  complexity %||% (0.9 * maximum$value)
}

# Positions in the input's `value`: some at random, and whole slices of the smoothed `modes` where
# these have such gaps. Only those show that weak smoothing lets the ridge pull a gap towards 0.
held_out_cells <- function(input, modes, seed) {
  observed <- which(observed_cells(input))
  count <- length(observed)
  if (count < 20) abort("`strength = \"holdout\"` needs 20 observed entries, not %s.", count)
  hidden <- native(cpp_sample_positions(count, round(0.15 * count), seed))
  for (mode in modes) {
    slices <- gaps_elsewhere(observed_slices(input, mode))
    if (length(slices) == 0) next
    level <- input$index[, mode] %||% slice.index(input$value, mode)[observed]
    with_slices <- union(hidden, which(level %in% slices))
    if (length(with_slices) < 0.6 * count) hidden <- with_slices
  }
  observed[hidden]
}

# The pattern of the empty slices, moved onto slices that are `seen`: a quarter of these at most.
gaps_elsewhere <- function(seen) {
  moved <- lapply(length(seen) %/% 2 + 0:2, function(shift) {
    intersect((which(!seen) + shift - 1) %% length(seen) + 1, which(seen))
  })
  utils::head(moved[[which.max(lengths(moved))]], sum(seen) %/% 4)
}

# Multiplies the model's strengths by the one that best predicts some hidden entries.
choose_strength <- function(input, model, search, control, seed) {
  hidden <- held_out_cells(input, which(model$strength > 0), seed)
  index <- input$index[hidden, , drop = FALSE] %||% arrayInd(hidden, input$dim)
  root_weights <- sqrt(input$weights[hidden] %||% 1)
  size <- function(values) column_lengths(cbind(root_weights * values))
  training <- hide_cells(input, hidden)
  control$tol <- max(control$tol, 1e-5)
  control$max_time <- control$max_time / 16
  try_strength <- function(strength, start) {
    model$strength <- strength * model$strength
    search$starts <- 1L
    if (!is.null(start)) search[c("init", "given")] <- list("given", start)
    result <- run_tensor(training, model, search, control, seed, "Choosing the smoothing")
    factors <- with_sizes(result$factors, result$lambda)
    list(factors = factors, error = size(input$value[hidden] - cells_at(factors, index)))
  }

  # Outwards from the middle, each from its neighbour: the extremes are poor starts.
  strengths <- 10^(-4:2)
  tries <- vector("list", length(strengths))
  tries[[3]] <- try_strength(strengths[3], NULL)
  for (k in c(2:1, 4:7)) tries[[k]] <- try_strength(strengths[k], tries[[k + sign(3 - k)]]$factors)
  errors <- vapply(tries, `[[`, 0, "error") * reciprocal(size(input$value[hidden]))
  best <- strengths[which.min(errors)]
  model$strength <- best * model$strength
  model$smooth$strength <- rep(best, length(model$smooth$modes))
  c(model, list(holdout = data.frame(strength = strengths, error = errors)))
}
