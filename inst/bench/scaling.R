# Memory, growth with the data, and the dense kernel's share of the processor's peak. For Linux on
# x86-64. From the top of the checkout:
#   Rscript inst/bench/scaling.R
source("inst/bench/harness.R")
library(nonneg)
options(nonneg.threads = threads)
set.seed(1)

iterations <- function(count) fit_control(tol = 0, max_iter = count)

counts <- function(rows, columns, entries) {
  draw <- function(size) sample(size, entries, replace = TRUE)
  Matrix::sparseMatrix(draw(rows), draw(columns), x = 1, dims = c(rows, columns))
}

uniform <- function(rows, columns) matrix(stats::runif(rows * columns), rows)

resident_mb <- function(field) {
  as.numeric(gsub("\\D", "", grep(field, readLines("/proc/self/status"), value = TRUE))) / 1024
}

# In a forked child, whose peak starts from what it inherits.
memory <- function(name, x, rank, ...) {
  force(x)
  gc()
  used <- parallel::mccollect(parallel::mcparallel({
    before <- resident_mb("VmRSS")
    nmf(x, rank, ..., control = iterations(3))
    resident_mb("VmHWM") - before
  }))[[1]]
  data.frame(
    name, input_mb = as.numeric(utils::object.size(x)) / 2^20,
    factors_mb = 8 * sum(dim(x)) * rank / 2^20, extra_mb = used
  )
}

iteration_seconds <- function(x, rank, ..., count = 12) {
  stats::median(diff(nmf(x, rank, ..., init = "random", control = iterations(count))$trace$seconds))
}

growth <- function(name, small, large, ...) {
  ms <- 1000 * c(iteration_seconds(small, 20, ...), iteration_seconds(large, 20, ...))
  data.frame(name, small_ms = ms[1], large_ms = ms[2], ratio = ms[2] / ms[1])
}

# Twelve independent chains of multiply-adds on each thread, in single precision.
peak_gflops <- function(set) {
  bytes <- c(avx512 = 64, avx2 = 32, portable = 16)[[set]]
  target <- c(avx512 = "avx512f,fma", avx2 = "avx2,fma", portable = "sse2")[[set]]
  chains <- sprintf('__attribute__((target("%s"))) float chains(int turns, float a) {
    typedef float V __attribute__((vector_size(%d)));
    V sums[12];
    for (int i = 0; i < 12; ++i) sums[i] = V{} + a * i;
    for (; turns > 0; --turns) {
      _Pragma("GCC unroll 12") for (int i = 0; i < 12; ++i) sums[i] = sums[i] * a + a;
    }
    for (int i = 1; i < 12; ++i) sums[0] += sums[i];
    return sums[0][0];
  }', target, bytes)
  spin <- Rcpp::cppFunction("double spin(int turns, float a, int threads) {
    double total = 0;
    #pragma omp parallel num_threads(threads) reduction(+ : total)
    total += chains(turns, a);
    return total;
  }", includes = chains, plugins = "openmp")
  turns <- 3e7
  seconds <- min(replicate(5, timed(spin(turns, 0.5, threads))$seconds))
  threads * turns * 12 * 2 * (bytes / 4) / seconds / 1e9
}

# An iteration's two products, over the time of the whole iteration.
kernel_share <- function(set, x = uniform(2048, 1536), rank = 48) {
  nonneg:::cpp_use_instruction_set(set)
  gflops <- 4 * length(x) * rank / iteration_seconds(x, rank, count = 60) / 1e9
  peak <- peak_gflops(set)
  data.frame(set, gflops, peak, share = gflops / peak)
}

show <- function(...) print(rbind(...), digits = 3, row.names = FALSE)
dense <- uniform(5000, 4000)
sparse <- counts(20000, 50000, 2e7)
show(
  memory("dense", dense, 20),
  memory("dense, 10% NA", replace(dense, stats::runif(length(dense)) < 0.1, NA), 20),
  memory("sparse", sparse, 20),
  memory("sparse, KL", sparse, 20, "kl"),
  memory("sparse, L1", sparse[1:5000, 1:10000], 10, "l1"),
  memory("1,000,000 x 100,000", counts(1e6, 1e5, 1e7), 10)
)
show(
  growth("dense", dense[, 1:400], dense),
  growth("sparse", sparse[, 1:5000], sparse),
  growth("sparse, KL", sparse[, 1:5000], sparse, "kl")
)
do.call(show, lapply(nonneg:::cpp_instruction_sets(), kernel_share))
