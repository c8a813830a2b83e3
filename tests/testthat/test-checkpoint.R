x <- counts_for_shards()

test_that("a checkpoint changes nothing, and ends as the fit that is returned", {
  path <- file.path(withr::local_tempdir(), "fit.rds")
  for (model in list(nmf, snmf, plsi)) {
    fit <- withr::with_seed(1, model(x, 3, starts = 2, control = fit_control(checkpoint = path)))
    expect_identical(readRDS(path), fit)
    expect_identical(timeless(fit), timeless(withr::with_seed(1, model(x, 3, starts = 2))))
    expect_identical(list.files(dirname(path)), "fit.rds")
  }
})

test_that("a run that is killed and resumed ends as well as an unbroken one", {
  skip_on_os("windows")
  for (loss in c("frobenius", "kl", "l1")) {
    path <- withr::local_tempfile()
    run <- parallel::mcparallel(nmf(x, 3, loss, control = iterations(1e9, 60, checkpoint = path)))
    for (wait in 1:3000) if (!file.exists(path)) Sys.sleep(0.01)
    tools::pskill(run$pid, tools::SIGKILL)
    suppressWarnings(parallel::mccollect(run))

    saved <- readRDS(path)
    expect_false(saved$converged)
    expect_close(saved$loss_value, naive_loss(x, fitted(saved), saved$settings$loss), 1e-9)
    resumed <- nmf(x, 3, init = saved)
    expect_true(resumed$converged)
    expect_close(resumed$objective, nmf(x, 3, loss)$objective, 2e-3)
  }
})

test_that("later checkpoints replace the first, from a cluster too", {
  forks <- local_forks()
  path <- withr::local_tempfile()
  spread <- distribute(x, cluster = forks)
  plan_mishap(forks[1], 10, quote(Sys.sleep(1.2)))
  plan_mishap(forks[2], 30, quote(stop("Out of order.")))
  start <- some_start(x)
  expect_error(
    plsi(spread, 3, init = start, control = iterations(100, checkpoint = path)), "Out of order",
    class = "nonneg_shard_error"
  )
  saved <- readRDS(path)
  expect_gt(saved$iterations, 1)
  expect_same_fit(saved, plsi(x, 3, init = start, control = iterations(saved$iterations)), 1e-6)
})

test_that("a checkpoint that cannot be written is refused at first, and later only warns", {
  folder <- withr::local_tempdir()
  refused <- function(call, message) expect_error(call, message, class = "nonneg_error")
  refused(fit_control(checkpoint = 1), "path of a file")
  refused(fit_control(checkpoint = folder), "directory that exists")
  refused(fit_control(checkpoint = file.path(folder, "no", "fit.rds")), "directory that exists")
  control <- fit_control(checkpoint = file.path(folder, "fit.rds"))
  refused(ntf_masked(array(1, c(2, 2, 2)), 1, control = control), "only in a call of")
  refused(nmf(x, 3, solver = "pg", control = control), "cannot be used")
  expect_warning(write_checkpoint(1, file.path(folder, "no", "x")), class = "nonneg_checkpoint")
})
