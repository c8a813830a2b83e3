# Calls to the workers that hold a distributed matrix. parallel::clusterApply() cannot serve: it
# has no time limit, does not say which worker died, and after an interrupt returns stale answers.
# So these use the two functions that it is made of.

from_parallel <- function(name) utils::getFromNamespace(name, "parallel")

# On a worker. An error goes back as a value, so that it keeps its class.
serve <- function(id, task, each, ...) {
  tryCatch(
    {
      if (task == "host_read") process$hosts[[id]] <- process$hosts[[id]] %||% new_host()
      host <- process$hosts[[id]]
      if (is.null(host)) abort("It no longer holds the data. Call `distribute()` again.")
      get(task)(host, each, ...)
    },
    error = function(error) {
      errorCondition(conditionMessage(error), class = grep("^nonneg_", class(error), value = TRUE))
    }
  )
}

# What is sent in its place, since a function travels with its code.
call_serve <- function(...) serve(...)

# As on_hosts().
ask_workers <- function(x, task, each, ...) {
  arguments <- lapply(each, function(own) list(x$id, task, own, ...))
  call_workers(x, call_serve, rep_len(arguments, length(x$cluster)))
}

# Calls f on each worker, with its own arguments. The first failure ends the wait.
call_workers <- function(x, f, arguments) {
  tag <- new_tag()
  waiting <- seq_along(x$cluster)
  for (worker in waiting) {
    talk(x, worker, from_parallel("sendCall"), f, arguments[[worker]], tag = tag)
  }
  deadline <- elapsed() + x$timeout
  values <- vector("list", length(waiting))
  while (length(waiting) > 0) {
    for (worker in await(x, waiting, deadline)) {
      reply <- talk(x, worker, from_parallel("recvData"))
      if (!identical(reply$tag, tag)) next # it answers a call that was abandoned
      values[worker] <- list(check_reply(x, worker, reply))
      waiting <- setdiff(waiting, worker)
    }
  }
  values
}

check_reply <- function(x, worker, reply) {
  value <- reply$value
  if (inherits(value, "nonneg_shard_error")) stop(value)
  if (!reply$success) abort_worker(x, worker, paste("failed:", value))
  if (inherits(value, "error")) abort_worker(x, worker, paste("failed:", conditionMessage(value)))
  value
}

# Those of the waiting workers that have something to say. A dead one does.
await <- function(x, waiting, deadline) {
  sockets <- node_sockets(x$cluster[waiting])
  if (length(sockets) < length(waiting)) return(waiting)
  repeat {
    ready <- socketSelect(sockets, timeout = min(0.25, max(0, deadline - elapsed())))
    if (any(ready)) return(waiting[ready])
    if (elapsed() >= deadline) {
      abort_worker(x, waiting[1], sprintf("did not answer within `timeout`, %s s.", x$timeout))
    }
  }
}

# One send or receive, which the socket's own limit bounds.
talk <- function(x, worker, action, ...) {
  node <- x$cluster[[worker]]
  if (is_socket(node$con)) {
    if (!is_same_connection(node$con)) abort_worker(x, worker, "is in a cluster that has stopped.")
    usual <- socketTimeout(node$con, ceiling(min(x$timeout, .Machine$integer.max)))
    on.exit(socketTimeout(node$con, usual))
  }
  withCallingHandlers(action(node, ...), error = function(error) {
    abort_worker(x, worker, sprintf("has died or hangs (%s).", conditionMessage(error)))
  })
}

# R gives the number of a closed connection to the next one opened, which may be somebody's file.
is_same_connection <- function(connection) {
  connection %in% getAllConnections() &&
    identical(attr(getConnection(connection), "conn_id"), attr(connection, "conn_id"))
}

abort_worker <- function(x, worker, what) {
  labels <- x$labels[[worker]]
  if (length(labels) > 3) labels <- paste(labels[1], "to", labels[length(labels)])
  abort("Worker %s, which has %s, %s", worker, toString(labels), what, class = "nonneg_shard_error")
}

# A small call, which clears away stale answers. A large one could block, and so could they.
greet_workers <- function(x) {
  if (is.null(x$cluster)) return(invisible())
  if (is_forked_child() && x$owner != Sys.getpid()) {
    abort("A distributed matrix can be used only by the process that made it.")
  }
  call_workers(x, "invisible", rep(list(list()), length(x$cluster)))
}

# Frees what a fit made on the workers. After a failure, it gives each a moment to finish, so that
# the cluster is left with no answer in the post.
dismiss_workers <- function(x) {
  deadline <- elapsed() + 0.5
  for (worker in seq_along(x$cluster)) {
    one <- only_workers(x, worker)
    one$timeout <- max(0.05, deadline - elapsed())
    tryCatch(ask_workers(one, "host_close", list(NULL)), nonneg_shard_error = identity)
  }
}

# None for MPI.
node_sockets <- function(cluster) Filter(is_socket, lapply(cluster, `[[`, "con"))

is_socket <- function(connection) inherits(connection, "sockconn")

# On a worker, the first leads to its master.
sockets_opened <- function() Filter(is_socket, lapply(getAllConnections(), getConnection))

# parallel writes a message in pieces, and TCP holds back the last for 40 ms, in each direction.
# That is longer than many an iteration. R can turn it off only on a new socket.
send_at_once <- function(sockets) {
  if (.Platform$OS.type != "unix") return(invisible())
  ports <- sub(".*:", "", vapply(sockets, function(socket) summary(socket)$description, ""))
  open <- tryCatch(ps::ps_connections(ps::ps_handle()), error = function(error) NULL)
  cpp_no_delay(as.integer(open$fd[open$lport %in% ports | open$rport %in% ports]))
}

only_workers <- function(x, workers) {
  x$cluster <- x$cluster[workers]
  x$labels <- x$labels[workers]
  x
}

new_tag <- function() {
  process$tags <- (process$tags %||% 0) + 1
  sprintf("nonneg %s %.0f", Sys.getpid(), process$tags)
}

elapsed <- function() proc.time()[["elapsed"]]
