# A corpus that comes with R: its own help pages. related-methods.R and its vignette both use it.

# `x` counts the words, in rows, of the prose of each page, in columns. `labels` are the packages.
# A word is kept if it is on at least 5 pages, and at most a fifth of them.
help_pages <- function(packages) {
  prose <- function(page) {
    sections <- c("\\title", "\\description", "\\details", "\\arguments", "\\value", "\\format")
    text <- unlist(page[vapply(page, attr, "", "Rd_tag") %in% sections])
    words <- unlist(strsplit(tolower(paste(text, collapse = " ")), "[^a-z]+", perl = TRUE))
    words[nchar(words) > 2]
  }
  pages <- lapply(packages, function(package) lapply(tools::Rd_db(package), prose))
  labels <- rep(packages, lengths(pages))
  pages <- do.call(c, pages)
  words <- unlist(pages, use.names = FALSE)
  vocabulary <- sort(unique(words), method = "radix")
  x <- Matrix::sparseMatrix(
    match(words, vocabulary), rep(seq_along(pages), lengths(pages)),
    x = 1, dims = c(length(vocabulary), length(pages)), dimnames = list(vocabulary, NULL)
  )
  spread <- Matrix::rowSums(x > 0)
  x <- x[spread >= 5 & spread <= ncol(x) / 5, ]
  worded <- Matrix::colSums(x) > 0
  list(x = x[, worded], labels = labels[worded])
}
