cluster <- local_cluster()
x <- counts_for_shards()
start <- some_start(x)
parts <- list(1:9, 10, 11:45, 46:70)
in_shards <- function(x, on = cluster) distribute(lapply(parts, take, x = x, mode = 2), NULL, on)

test_that("workers read their own shards, and the matrix has their shape", {
  paths <- file.path(withr::local_tempdir(), paste0(seq_along(parts), ".rds"))
  Map(function(columns, path) saveRDS(x[, columns, drop = FALSE], path), parts, paths)
  spread <- distribute(paths, readRDS, cluster)
  unlink(paths)
  expect_identical(dim(spread), dim(x))
  expect_identical(dimnames(spread), dimnames(x))
  expect_output(print(spread), "30 x 70 matrix, in 4 shards of columns on 2 workers")
  fit <- nmf(spread, 3)
  expect_true(fit$converged)
  expect_close(fit$loss_value, sum((x - fit$w %*% fit$h)^2), 1e-9)
})

test_that("from one start, every iteration on a cluster is the one in memory", {
  # Only the last shard has gaps, and the shards differ in scale and in class.
  gaps <- cbind(x[, 1:45], with_gaps(x[, 46:70]))
  uneven <- scale_columns(x, rep(c(1, 0, 300, 1), lengths(parts)))
  cases <- list(
    list(nmf, x), list(nmf, uneven), list(nmf, as_sparse(x)), list(nmf, gaps),
    list(snmf, x - 20, ridge = 1e-3),
    list(nmf, as_sparse(x), loss = "kl"), list(nmf, gaps, loss = "kl"),
    list(nmf, x + 1, loss = "is"),
    list(nmf, x, loss = "l1"), list(nmf, x, solver = "mu"), list(nmf, x, solver = "anls"),
    list(snmf, x - 20, solver = "mu", ridge = 0),
    list(plsi, x), list(plsi, as_sparse(x), solver = "mu"),
    list(nmf, x, penalty = elastic_net(0.05, 0.01), ridge = 0.01),
    list(nmf, x, fixed = list(w = start$w[, 1]))
  )
  for (case in cases) {
    fit <- function(data) {
      do.call(case[[1]], c(list(data, 3, init = start, control = iterations(8)), case[-(1:2)]))
    }
    expect_same_fit(fit(in_shards(case[[2]])), fit(case[[2]]))
  }
})

test_that("default fits agree with those in memory, in single precision too", {
  large <- planted_counts(200, 600)
  spread <- distribute(large, cluster = cluster)
  for (model in list(nmf, snmf, plsi)) {
    fit <- withr::with_seed(1, model(spread, 3))
    reference <- withr::with_seed(1, model(large, 3))
    expect_true(fit$converged)
    expect_close(fit$objective, reference$objective, 2e-3)
    expect_close(fitted(fit), fitted(reference), 5e-3)
    expect_identical(names(fit), names(reference))
    expect_identical(timeless(withr::with_seed(1, model(spread, 3))), timeless(fit))
  }
  expect_close(fit$log_likelihood, reference$log_likelihood, 1e-5)
})

test_that("every start, and several of them, work on a cluster", {
  spread <- in_shards(x)
  best <- nmf(x, 3)$objective
  set.seed(1)
  for (init in c("random", "nndsvd", "kmeans", "ica", "genetic")) {
    expect_close(nmf(spread, 3, init = init)$objective, best, 1e-2)
  }
  expect_close(nmf(spread, 3, starts = 3)$starts, rep(best, 3), 1e-2)
  swarm <- swarm_search(rounds = 2, steps = 3)
  expect_close(nmf(spread, 3, starts = 2, search = swarm)$objective, best, 1e-2)
})

test_that("data frames are stacked, and units don't matter", {
  frame <- as.data.frame(t(x))
  spread <- distribute(split(frame, rep(1:2, c(20, 50))), cluster = cluster)
  expect_same_fit(nmf(spread, 3), nmf(frame, 3), 5e-3)
  expect_error(nmf(spread, 3, samples = "columns"), "by its rows", class = "nonneg_error")
  for (units in c(1e-100, 1e100)) {
    expect_close(fitted(nmf(in_shards(units * x), 3)) / units, fitted(nmf(x, 3)), 5e-3)
  }
  expect_identical(sum(fitted(nmf(in_shards(0 * x), 2))), 0)
})

test_that("predict() gives the same scores, and matches features by name", {
  for (loss in c("frobenius", "kl")) {
    fit <- nmf(rbind(x, never = 0), 3, loss)
    new <- rbind(x, never = rep(0:1, c(69, 1)), spare = 1)[32:1, ]
    expect_equal(predict(fit, in_shards(new)), predict(fit, new), tolerance = 1e-6)
  }
})

test_that("what travels in an iteration does not grow with the samples", {
  sent <- 0
  count <- function(messages) sent <<- sent + length(serialize(messages, NULL))
  suppressMessages(trace(
    "call_workers",
    exit = bquote(.(count)(list(arguments, returnValue()))),
    print = FALSE, where = asNamespace("nonneg")
  ))
  withr::defer(suppressMessages(untrace("call_workers", where = asNamespace("nonneg"))))
  each_iteration <- function(x, loss) {
    spread <- distribute(x, cluster = cluster)
    diff(vapply(c(2, 6), function(limit) {
      sent <<- 0
      nmf(spread, 3, loss, init = some_start(x), control = iterations(limit))
      sent
    }, 0)) / 4
  }
  for (loss in c("frobenius", "kl")) {
    few <- each_iteration(x, loss)
    expect_gt(few, 2 * 2 * 8 * length(start$w))
    expect_identical(each_iteration(x[, rep(1:70, 20)], loss), few)
  }
})

test_that("shards that differ are refused before any work", {
  refused <- function(shards, message) {
    expect_error(distribute(shards, cluster = cluster), message, class = "nonneg_shard_error")
  }
  refused(list(x, x, last = x[-1, ]), "shard 3 \\(\"last\"\\) has 29 rows and shard 1 has 30")
  refused(list(x, x[30:1, ]), "row 1 is named \"f30\" in shard 2 and \"f1\" in shard 1")
  refused(list(x, unname(x)), "row 1 is named NA in shard 2")
  refused(list(x, as.data.frame(x)), "shard 2 has samples in rows")
  refused(list(x, "text"), "Could not read shard 2.*must be a numeric matrix")
  read <- without_environment(function(name) if (name == "b") stop("100% gone") else diag(2))
  expect_error(
    distribute(c("a", "b"), read, cluster), "shard 2 (\"b\"): 100% gone",
    fixed = TRUE, class = "nonneg_shard_error"
  )
})

test_that("bad values and unsupported options are refused, and the cluster stays usable", {
  refused <- function(call, message) expect_error(call, message, class = "nonneg_error")
  refused(nmf(in_shards(replace(x, length(x), Inf)), 3), "shard 4.*finite")
  refused(plsi(in_shards(replace(x, length(x), -1)), 3), "negative")
  spread <- in_shards(x)
  refused(nmf(spread, 3, weights = x), "`weights` cannot")
  refused(predict(nmf(x, 3), spread, weights = x), "`weights` cannot")
  refused(nmf(spread, 3, solver = "pg"), "\"pg\"` cannot")
  refused(nmf(spread, 3, "l1", solver = "ogm"), "\"ogm\"` cannot")
  refused(semi_rank(spread), "must be in memory")
  refused(select_rank(spread, 2:3), "must be in memory")
  refused(stability(spread, 2), "must be in memory")
  refused(compare_features(spread, 2), "must be in memory")
  refused(ntf_masked(spread, 2), "`x` must be")
  refused(residuals(nmf(x, 3), spread), "must be in memory")
  refused(distribute(x), "`cluster` is required")
  refused(distribute(x, cluster = 2), "makeCluster")
  refused(distribute("a.rds", cluster = cluster), "`read` is required")
  refused(distribute(list(), readRDS, cluster), "an element for each shard")
  refused(distribute(x, cluster = cluster, timeout = 0), "above 0")
  expect_identical(parallel::clusterApply(cluster, 1:2, sqrt), list(1, sqrt(2)))
})

test_that("workers free the shards of a matrix that was removed", {
  held <- function() parallel::clusterEvalQ(cluster, names(nonneg:::process$hosts))[[1]]
  spread <- in_shards(x)
  id <- spread$id
  expect_true(id %in% held())
  rm(spread)
  gc()
  in_shards(x)
  expect_false(id %in% held())
})

test_that("a dead worker gives an error with its shards and the latest basis", {
  forks <- local_forks()
  spread <- in_shards(x, forks)
  plan_mishap(forks[2], 25, quote(tools::pskill(Sys.getpid(), tools::SIGKILL)))
  error <- expect_error(
    nmf(spread, 3, control = iterations(100)), "Worker 2, which has shard 3, shard 4, has died",
    class = "nonneg_shard_error"
  )
  expect_identical(rownames(error$w), rownames(x))
  resumed <- nmf(in_shards(x), 3, init = list(w = error$w), control = iterations(1))
  expect_close(resumed$objective, nmf(x, 3)$objective, 0.05)
  expect_error(nmf(spread, 3), "Worker 2", class = "nonneg_shard_error")
})

test_that("`timeout` bounds a wait, and a late answer is not taken for the next", {
  forks <- local_forks()
  spread <- in_shards(x, forks)
  gate <- withr::local_tempfile()
  plan_mishap(forks[1], 8, bquote(while (!file.exists(.(gate))) Sys.sleep(0.02)))
  hasty <- replace(spread, "timeout", 0.3)
  expect_error(
    nmf(hasty, 3, init = start), "did not answer within `timeout`", class = "nonneg_shard_error"
  )
  file.create(gate)
  expect_same_fit(nmf(spread, 3, init = start), nmf(x, 3, init = start), 1e-6)

  unlink(gate)
  wait <- function(gate) while (!file.exists(gate)) Sys.sleep(0.02)
  expect_error(
    distribute(c(slow = gate), without_environment(wait), forks, timeout = 0.3), "`timeout`",
    class = "nonneg_shard_error"
  )
  file.create(gate)
  parallel::clusterCall(forks[1], invisible)
})

test_that("a stopped cluster is refused, though a file has taken its connection", {
  forks <- local_forks()
  spread <- in_shards(x, forks)
  parallel::stopCluster(forks)
  path <- withr::local_tempfile()
  connection <- file(path, "wb")
  expect_error(nmf(spread, 3), "cluster that has stopped", class = "nonneg_shard_error")
  close(connection)
  expect_identical(file.size(path), 0)
})
