# A host keeps some shards of split data, as blocks of samples, and works on them when asked.
# A shard in memory is one block. A DelayedMatrix is many, each of which is read when it is needed.

new_host <- function(samples = NULL) {
  list2env(list(samples = samples, blocks = list()), parent = emptyenv())
}

# Adds a shard, and returns its shape. Its class decides which way its samples lie, unless the host
# knows already.
hold <- function(host, shard, label, name) {
  samples <- host$samples %||% resolve_samples(NULL, shard)
  blocks <- if (is_delayed(shard)) {
    reading(label, delayed_blocks(check_not_empty(shard, name), sample_mode(samples), label))
  } else {
    shard <- as_numeric_matrix(shard, name)
    list(list(label = label, streamed = FALSE, read = function() shard))
  }
  host$blocks <- c(host$blocks, lapply(blocks, c, list(samples = samples)))
  list(dim = dim(shard), dimnames = dimnames(shard), samples = samples)
}

# Whatever goes wrong in `code` is blamed on this shard or block.
reading <- function(label, code) {
  withCallingHandlers(code, error = function(error) {
    abort("Could not read %s: %s", label, conditionMessage(error), class = "nonneg_shard_error")
  })
}

# By default, the workers on one machine share its cores.
host_threads <- function(host) max(1, resolve_threads() %/% (host$neighbours %||% 1))

host_open <- function(host, threads) {
  host_close(host)
  threads <- resolve_threads(threads %||% host_threads(host))
  open <- function(number, scale) {
    block <- host$blocks[[number]]
    reading(block$label, {
      open_data(block$read(), block$samples, NULL, threads, scale, compact = FALSE)$handle
    })
  }
  # A lone block has no other to make room for.
  streamed <- vapply(host$blocks, `[[`, NA, "streamed") & length(host$blocks) > 1
  host$engine <- cpp_open_host(open, streamed, threads)
  NULL
}

host_answer <- function(host, request) native(cpp_answer(host$engine, request))

host_close <- function(host, ...) {
  if (!is.null(host$engine)) cpp_close_host(host$engine)
  host$engine <- NULL
}

host_map <- function(host, f, ...) {
  usual <- options(nonneg.threads = host_threads(host))
  on.exit(options(usual))
  lapply(host$blocks, function(block) get(f)(reading(block$label, block$read()), ...))
}

delayed_blocks <- function(x, mode, label) {
  if (!DelayedArray::type(x) %in% c("double", "integer", "logical")) {
    abort("It must be numeric, not of type %s.", quote_text(DelayedArray::type(x)))
  }
  spacings <- replace(dim(x), mode, block_width(x, mode))
  grid <- DelayedArray::RegularArrayGrid(dim(x), spacings)
  lapply(seq_along(grid), function(number) {
    ends <- pmin(c((number - 1) * spacings[mode] + 1, number * spacings[mode]), dim(x)[mode])
    list(
      label = sprintf(
        "%s %s to %s of %s",
        c("rows", "columns")[mode], format_count(ends[1]), format_count(ends[2]), label
      ),
      streamed = TRUE, read = function() read_delayed(x, grid[[number]])
    )
  })
}

read_delayed <- function(x, viewport) {
  # A quick collection frees the last block. Left to R, it would age and need a full one, which
  # takes longer than the read, and several blocks would pile up.
  if (prod(dim(viewport)) > 5e5) gc(full = FALSE)
  sparse <- DelayedArray::is_sparse(x)
  block <- DelayedArray::read_block(x, viewport, as.sparse = sparse)
  as_numeric_matrix(if (sparse) methods::as(block, "sparseMatrix") else block)
}

# The samples in a block. DelayedArray's block size is the limit, but R recycles smaller blocks much
# faster. A file is read fastest in whole chunks.
block_width <- function(x, mode) {
  count <- dim(x)[mode]
  bytes <- sample_bytes(x, mode)
  most <- max(1, DelayedArray::getAutoBlockSize() %/% bytes)
  if (count <= most) return(count)
  chunk <- max(DelayedArray::chunkdim(x)[mode], 1)
  width <- min(most, max(2.4e7 %/% bytes, 64, chunk))
  as.integer(if (width > chunk) width - width %% chunk else width)
}

# Sparse samples are sized by the non-zeros of the fullest among some that are evenly spaced.
sample_bytes <- function(x, mode) {
  dense <- 8 * dim(x)[3 - mode]
  count <- dim(x)[mode]
  if (!DelayedArray::is_sparse(x) || dense * count <= DelayedArray::getAutoBlockSize()) {
    return(dense)
  }
  some <- take(x, mode, unique(round(seq(1, count, length.out = 64))))
  some <- read_delayed(some, DelayedArray::ArrayViewport(dim(some)))
  min(dense, 24 * max(margin_sums(some != 0, mode), dense / 1e5, 1))
}
