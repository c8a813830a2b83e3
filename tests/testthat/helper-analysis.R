# Components that each own some features and some samples, with Gaussian noise.
planted_parts <- function(rank = 3, features = 40, samples = 60, noise = 0.02) {
  part <- function(size) {
    values <- matrix(runif(size * rank) * (runif(size * rank) < 0.3), size) / 2
    values[cbind(seq_len(size), rep_len(seq_len(rank), size))] <- 1 + runif(size)
    values
  }
  w <- part(features)
  h <- t(part(samples))
  dimnames(w) <- list(paste0("f", seq_len(features)), NULL)
  dimnames(h) <- list(NULL, paste0("s", seq_len(samples)))
  signal <- w %*% h
  x <- signal + rnorm(length(signal), sd = noise * sqrt(mean(signal^2)))
  list(x = x, signal = signal, w = w, h = h, groups = rep_len(seq_len(rank), samples))
}

# The text that a plot draws. Fails if the plot warns, or leaves par() changed.
drawn_text <- function(drawing, size = 7) {
  file <- tempfile(fileext = ".pdf")
  on.exit(unlink(file))
  pdf(file, size, size, compress = FALSE, useKerning = FALSE)
  before <- par(no.readonly = TRUE)
  tryCatch(
    {
      expect_silent(drawing)
      expect_equal(par(no.readonly = TRUE), before)
    },
    finally = dev.off()
  )
  lines <- grep("\\) Tj$", readLines(file, warn = FALSE), value = TRUE, useBytes = TRUE)
  sub("^[^(]*\\((.*)\\) Tj$", "\\1", lines, useBytes = TRUE)
}

expect_drawn <- function(drawing, text, ...) {
  expect_equal(setdiff(text, drawn_text(drawing, ...)), character())
}
