# Interrupts and memory. test-contract.R interrupts the iterations of each model.

x <- planted_counts()
ever <- .Machine$integer.max
endless <- fit_control(tol = 0, max_iter = ever)

long_calls <- alist(
  genetic = nmf(x, 3, init = genetic_init(generations = ever)),
  swarm = nmf(x, 3, search = swarm_search(rounds = ever, patience = ever)),
  ogm = nmf(x, 3, "l1", solver = ogm_solver(steps = ever)),
  starts = nmf(volcano, 9, starts = 1e6),
  wopt = ntf_masked(planted_tensor(), 5, solver = "wopt", starts = 1e5),
  select_rank = select_rank(x, 2:3, control = endless),
  stability = stability(x, 2, control = endless),
  compare_features = compare_features(x, 2, control = endless),
  nonneg_rank = nonneg_rank(outer(1:12, 1:12, `-`)^2, starts = 1e7)
)

for (name in names(long_calls)) {
  test_that(paste("an interrupt ends a call that would go on for hours:", name), {
    expect_error(with_time_limit(0.05, eval(long_calls[[name]])), "limit")
  })
}

test_that("running out of memory is an error, after which R goes on", {
  skip_on_cran()
  skip_if_not(Sys.info()[["sysname"]] == "Linux")
  skip_if(grepl("asan", Sys.getenv("LD_PRELOAD")), "the sanitizer needs unlimited addresses")
  script <- withr::local_tempfile(lines = deparse(quote({
    x <- Matrix::sparseMatrix(1, 1, x = 1, dims = c(2e6, 200))
    said <- tryCatch(nonneg::nmf(x, 150, init = "random"), nonneg_error = conditionMessage)
    writeLines(c(said, nonneg::nmf(datasets::volcano, 2)$converged))
  })))
  withr::local_envvar(
    R_LIBS = paste(.libPaths(), collapse = ":"), OMP_NUM_THREADS = 2, OPENBLAS_NUM_THREADS = 1
  )
  command <- paste("ulimit -v 2000000;", shQuote(file.path(R.home("bin"), "Rscript")), script)
  said <- system(command, intern = TRUE)
  expect_match(said[1], "memory")
  expect_identical(said[2], "TRUE")
})
