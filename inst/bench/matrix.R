# nmf() and snmf() beside their peers. From the top of the checkout:
#   Rscript inst/bench/matrix.R [workload ...]
source("inst/bench/harness.R")
source("inst/bench/peers.R")
invisible(loadNamespace("Matrix"))

faces <- function() real_data("olivetti64")$x

cells <- function() with(real_data("pbmc3k"), x[, !is.na(labels)])

planted <- function(rows, columns, rank) {
  draw <- function(count) matrix(stats::rgamma(count * rank, shape = 0.5), count)
  tcrossprod(draw(rows), draw(columns))
}

# Documents of 25 words on average, each from one of 20 topics.
short_texts <- function(words = 50000, documents = 100000) {
  topic <- sample(20, documents, replace = TRUE)
  document <- sample(documents, 25 * documents, replace = TRUE)
  orders <- replicate(20, sample(words))
  rank <- sample(words, length(document), replace = TRUE, prob = 1 / (10 + seq_len(words)))
  word <- orders[cbind(rank, topic[document])]
  Matrix::sparseMatrix(word, document, x = 1, dims = c(words, documents))
}

any_sign <- list(
  `RcppML 1.0` = rcppml_1_0(), `RcppML 1.0, cd` = rcppml_1_0(solver = "cd", cd_maxit = 3)
)
least_squares <- c(any_sign, `scikit-learn` = scikit_learn, `RcppML 0.3` = rcppml_0_3)
counts <- list(fastTopics = fast_topics, `scikit-learn` = scikit_learn)

# `cap` is the longest call allowed, in seconds; `long` the iterations of a run to find the best.
workload <- function(x, rank, peers = least_squares, loss = "frobenius", signed = FALSE, cap = 6,
                     long = 300, init = "auto") {
  list(
    x = function() x, rank = rank, peers = peers, loss = loss, signed = signed, cap = cap,
    long = long, init = init, script = normalizePath("inst/bench/scikit_learn.py")
  )
}

workloads <- list(
  dense = workload(faces(), 40, cap = 14, long = 1500),
  sparse = workload(cells(), 20),
  semi = workload(faces() - rowMeans(faces()), 20, any_sign, signed = TRUE),
  semi_small = workload(real_data("ionosphere")$x, 10, any_sign, signed = TRUE, cap = 1),
  semi_small_svd = workload(
    real_data("ionosphere")$x, 10, any_sign, signed = TRUE, cap = 1, init = "svd"
  ),
  wide = workload(abs(planted(100, 50000, 10) + stats::rnorm(5e6)), 10),
  rank_2 = workload(cells(), 2, cap = 2, long = 50),
  rank_100 = workload(real_data("orl32")$x, 100, cap = 14, long = 1500),
  very_sparse = workload(short_texts(), 20, long = 50),
  kl_cells = workload(cells(), 10, counts, "kl", cap = 16),
  kl_text = workload(real_data("associated_press")$x, 10, counts, "kl", long = 500),
  kl_dense = workload(faces(), 20, counts[2], "kl", cap = 12, long = 1000),
  is_dense = workload(planted(513, 2000, 10) * stats::rexp(513 * 2000), 10, counts[2], "is"),
  missing = workload(
    replace(faces(), stats::runif(4096 * 400) < 0.3, NA), 20, list(NNLM = nnlm), cap = 16
  ),
  l1 = workload(real_data("orl32")$x, 40, list(ogm = papers_ogm), "l1", cap = 16)
)

chosen <- commandArgs(trailingOnly = TRUE)
for (name in if (length(chosen) > 0) chosen else names(workloads)) {
  set.seed(1)
  work <- workloads[[name]]
  work <- c(list(name = name, x = work$x()), work[-1])
  compare(work, work$peers)
}
