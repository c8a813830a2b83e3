# A host keeps some shards of split data, as blocks of samples, and works on them when asked.
# A shard in memory is one block. A DelayedMatrix is many, each of which is read when it is needed.

new_host <- function(samples = NULL) list2env(list(samples = samples, blocks = list()), parent = emptyenv())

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
  host$engine <- cpp_open_host(open, vapply(host$blocks, `[[`, NA, "streamed"), threads)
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
  sparse <- DelayedArray::is_sparse(x)
  block <- DelayedArray::read_block(x, viewport, as.sparse = sparse)
  as_numeric_matrix(if (sparse) methods::as(block, "CsparseMatrix") else block)
}

# The samples in a block of DelayedArray's size. A sparse block is sized by its non-zeros, going by
# the fullest of some evenly spaced samples. A file is read fastest in whole chunks.
block_width <- function(x, mode) {
  count <- dim(x)[mode]
  bytes <- 8 * dim(x)[3 - mode]
  if (DelayedArray::is_sparse(x) && bytes * count > DelayedArray::getAutoBlockSize()) {
    some <- take(x, mode, unique(round(seq(1, count, length.out = 64))))
    some <- read_delayed(some, DelayedArray::ArrayViewport(dim(some)))
    bytes <- min(bytes, 24 * max(margin_sums(some != 0, mode), bytes / 1e5, 1))
  }
  width <- max(1, min(count, DelayedArray::getAutoBlockSize() %/% bytes))
  chunk <- DelayedArray::chunkdim(x)[mode] %||% 1
  as.integer(if (width > chunk && width < count) width - width %% chunk else width)
}
