# The table that test-contract.R loops over: model x loss x solver x input.

every_input <- c(
  "dense", "sparse", "starts", "fixed", "missing", "weights", "entries", "ridge", "penalty"
)

# `loss` and `solver` are passed to the model unless they are NULL.
#   inputs     the names of `contract_inputs` that it takes
#   prepare    turns a matrix of counts into data that it takes
#   rank       turns a number of components into its `rank`
#   negative   what negative entries bring: "warning", "error" or "fit"
#   scaling    of its basis vectors: "length", "sum", or "own" if it also sets their order
#   units      whether `c * x` has `c` times the fit
#   predicts   whether it has `predict()`
#   product    its fitted values, from the fields of a fit and the data
#   penalty    its objective less its loss
#   tolerance  how closely two fits agree when their arithmetic differs
contract_row <- function(model, loss = NULL, solver = NULL, inputs = c("dense", "sparse", "starts"),
                         prepare = identity, rank = identity, negative = "error",
                         scaling = "length", units = TRUE, predicts = TRUE,
                         product = function(fit, x) fit$w %*% fit$h, penalty = naive_penalty,
                         control = list(), tolerance = 1e-3) {
  row <- as.list(environment())
  name_of <- function(choice) if (is.list(choice)) choice$name else choice
  c(row, label = paste(c(model, name_of(loss), name_of(solver)), collapse = " "))
}

nmf_row <- function(loss, solver = "auto", ..., inputs = every_input) {
  form <- resolve_loss(loss, signed_basis = FALSE)
  contract_row(
    "nmf", loss, solver, inputs, ...,
    prepare = function(x) if (form$family == "beta" && form$power <= 0) x + 1 else x,
    negative = if (form$family == "beta") "error" else "warning",
    scaling = if (is_kl(form)) "sum" else "length"
  )
}

snmf_row <- function(loss, solver = "auto", ...) {
  flip_rows <- function(x) x * rep_len(c(1, -1), nrow(x))
  contract_row("snmf", loss, solver, every_input, prepare = flip_rows, negative = "fit", ...)
}

plsi_row <- function(solver) {
  inputs <- c("dense", "sparse", "starts", "fixed")
  contract_row("plsi", solver = solver, inputs = inputs, scaling = "sum")
}

formed_rows <- function() {
  list(
    contract_row(
      "convex_nmf",
      inputs = c("dense", "sparse", "starts", "ridge"), negative = "fit", scaling = "own",
      prepare = function(x) x * rep_len(c(1, -1), nrow(x))
    ),
    contract_row("orthogonal_nmf", negative = "warning"),
    contract_row(
      "tri_nmf",
      negative = "warning", scaling = "own", product = function(fit, x) fit$w %*% fit$s %*% fit$h
    ),
    contract_row(
      "symmetric_nmf",
      prepare = crossprod, negative = "warning", scaling = "own", predicts = FALSE
    ),
    contract_row(
      "binary_nmf",
      prepare = function(x) (x > max(x) / 4) + 0, scaling = "own", units = FALSE
    )
  )
}

contract_table <- function() {
  rows <- list(
    nmf_row("frobenius"),
    nmf_row("frobenius", "mu"),
    nmf_row("frobenius", "pg"),
    nmf_row("frobenius", "anls"),
    nmf_row("kl"),
    nmf_row("kl", "mu"),
    nmf_row("is"),
    nmf_row("is", "mu"),
    nmf_row(loss_beta(0.5)),
    nmf_row(loss_beta(1.5)),
    nmf_row(loss_beta(3)),
    nmf_row("l1"),
    nmf_row(
      "l1", ogm_solver(steps = 10),
      inputs = setdiff(every_input, "entries"), control = list(tol = 1e-3), tolerance = 0.02
    ),
    nmf_row(loss_lp(1.5)),
    nmf_row(loss_lp(0.7)),
    snmf_row("frobenius"),
    snmf_row("frobenius", "mu"),
    snmf_row("frobenius", "pg"),
    snmf_row("frobenius", "anls"),
    snmf_row("l1"),
    plsi_row("auto"),
    plsi_row("mu")
  )
  c(rows, formed_rows())
}

# Each input, as the arguments that it makes of a complete matrix.
contract_inputs <- list(
  dense = function(x) list(x = x),
  sparse = function(x) list(x = as_sparse(x)),
  starts = function(x) list(x = x, starts = 3),
  fixed = function(x) list(x = x, fixed = list(w = cbind(known = abs(x[, 1]) + 1))),
  missing = function(x) list(x = with_gaps(x)),
  weights = function(x) list(x = x, weights = (row(x) + 2 * col(x)) %% 7),
  entries = function(x) list(x = as_entries(with_gaps(x))),
  ridge = function(x) list(x = x, ridge = 0.01),
  penalty = function(x) list(x = x, penalty = elastic_net(0.005, 0.005, on = "both"))
)

contract_data <- function(row, ...) row$prepare(planted_counts(...))

contract_fit <- function(row, x, ..., rank = row$rank(3), control = list(), seed = 1) {
  choices <- Filter(Negate(is.null), row[c("loss", "solver")])
  control <- do.call(fit_control, utils::modifyList(row$control, control))
  if (!is.null(seed)) withr::local_seed(seed)
  do.call(row$model, c(list(x, rank, ..., control = control), choices))
}

# A row's fit of one input, with the arguments that made it. Made once, for all the tests.
contract_case <- local({
  made <- list()
  function(row, input) {
    key <- paste(row$label, input)
    if (is.null(made[[key]])) {
      arguments <- contract_inputs[[input]](contract_data(row))
      made[[key]] <<- c(arguments, list(
        arguments = arguments, fit = do.call(contract_fit, c(list(row), arguments))
      ))
    }
    made[[key]]
  }
})

# Calls check(row) in a test of its own for each row that has this input and passes `when`.
for_each_row <- function(title, check, input = "dense", when = function(row) TRUE) {
  for (row in contract_table()) {
    if (!input %in% row$inputs || !when(row)) next
    test_that(paste0(title, ": ", row$label), {
      check(row)
    })
  }
}

# Calls check(row, case) in a test of its own for each input of each row.
for_each_case <- function(title, check, when = function(row) TRUE) {
  for (input in names(contract_inputs)) {
    for_each_row(
      paste0(title, ", ", input), function(row) check(row, contract_case(row, input)), input, when
    )
  }
}
