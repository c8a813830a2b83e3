# Messages are sprintf() templates. Users' names go in as arguments, so they stay text.

abort <- function(template, ..., class = NULL) {
  stop(errorCondition(sprintf(template, ...), class = c(class, "nonneg_error")))
}

warn <- function(template, ..., class = NULL) {
  warning(warningCondition(sprintf(template, ...), class = c(class, "nonneg_warning")))
}

abort_argument <- function(name, expected, value) {
  abort("`%s` must be %s, not %s.", name, expected, describe(value))
}

# What a value was, for the end of an error message.
describe <- function(value) {
  if (is.null(value)) {
    "NULL"
  } else if (is.data.frame(value)) {
    "a data frame"
  } else if (is.array(value)) {
    kind <- if (is.matrix(value)) "matrix" else "array"
    sprintf("a %s %s %s", format_dim(dim(value)), mode(value), kind)
  } else if (is.object(value) || !is.atomic(value)) {
    sprintf("an object of class <%s>", class(value)[1])
  } else if (length(value) != 1) {
    sprintf("a %s vector of length %s", mode(value), format_count(length(value)))
  } else if (is.character(value)) {
    quote_text(value)
  } else {
    format(value, digits = 15)
  }
}

quote_text <- function(text) encodeString(as.character(text), quote = "\"")

# "a", "b" and "c"; or "a", "b", "c", "d", "e" and 7 more.
list_text <- function(text, last = "and", most = 5) {
  items <- quote_text(utils::head(text, most))
  if (length(text) > most) items <- c(items, paste(format_count(length(text) - most), "more"))
  if (length(items) == 1) return(items)
  paste(toString(items[-length(items)]), last, items[length(items)])
}

format_count <- function(count) formatC(count, format = "f", digits = 0, big.mark = ",")

format_dim <- function(dim) paste(format_count(dim), collapse = " x ")

format_bytes <- function(bytes) {
  format(structure(bytes, class = "object_size"), units = "auto", standard = "SI")
}

# "1 row", "2 rows".
count_of <- function(count, noun) {
  paste0(format_count(count), " ", noun, if (count != 1) "s")
}
