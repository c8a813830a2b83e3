readings <- function() {
  data <- expand.grid(
    site = c("s10", "s2", "s1"), day = as.Date("2020-01-30") + 0:3, hour = c(10, 2, 0.5),
    stringsAsFactors = FALSE
  )
  data$load <- seq_len(nrow(data))
  data
}

test_that("a long data frame gives the array of tapply(), whatever the order of its rows", {
  data <- readings()[-c(2, 17), ]
  x <- as_tensor(data, load ~ site + day + hour)
  expected <- tapply(as.double(data$load), data[1:3], sum)[c("s1", "s2", "s10"), , ]
  expect_identical(as.array(x), expected)
  expect_identical(unname(x$index), unname(which(!is.na(expected), arr.ind = TRUE)))
  expect_identical(dim(x), c(3L, 4L, 3L))
  expect_identical(x$axes$day, as.Date("2020-01-30") + 0:3)
  expect_identical(as_tensor(data[rev(seq_len(nrow(data))), ], load ~ .), x)
  expect_identical(as_tensor(as.data.frame(x), value ~ .), x)
  expect_output(print(x), "3 x 4 x 3 tensor with 34 cells observed")
})

test_that("levels are ordered by their type, and kept without readings", {
  levels_of <- function(key) dimnames(as_tensor(data.frame(key, b = 1, v = NA), v ~ .))$key
  expect_identical(levels_of(c("10", "-1", "2.5")), c("-1", "2.5", "10"))
  expect_identical(levels_of(c("10:00", "9:30", "9:00")), c("9:00", "9:30", "10:00"))
  expect_identical(levels_of(factor("a", c("z", "a"))), c("z", "a"))
  expect_identical(levels_of(c(1e5, 0.1 + 0.2, 0.3)), c("0.3", "100000"))
  expect_length(levels_of(1e15 + 0:2), 3)
  autumn <- as.POSIXct("2021-10-31 00:00", tz = "Europe/Paris") + 3600 * 0:4
  expect_length(levels_of(autumn), 5)
})

test_that("repeated cells are refused by name, or combined", {
  data <- rbind(readings(), readings()[c(1, 1, 5), ])
  data$load[37:39] <- c(2, 9, NA)
  expect_error(
    as_tensor(data, load ~ .), "1 cell, such as site = \"s10\", day = \"2020-01-30\"",
    class = "nonneg_error"
  )
  cell <- function(combine) as.array(as_tensor(data, load ~ ., combine))["s10", 1, "10"]
  expect_identical(c(cell("mean"), cell("sum"), cell(median)), c(4, 12, 2))
  expect_error(cell(range), "must return one number", class = "nonneg_error")
})

test_that("bad input is refused with its cause", {
  data <- readings()
  refuses <- function(call, message) expect_error(call, message, class = "nonneg_error")
  refuses(as_tensor(as.matrix(data), load ~ .), "`data` must be a data frame")
  refuses(as_tensor(data, load ~ site), "two or more")
  refuses(as_tensor(data, load ~ site + week), "no column \"week\"")
  refuses(as_tensor(data, site ~ day + hour), "\"site\" of `data` must be numeric")
  refuses(as_tensor(data, load ~ site + stop("evaluated")), "only column names")
  altered <- as_tensor(data, load ~ .)
  altered$index[1] <- 4L
  refuses(nonneg:::check_entries(altered), "no longer valid")
  data$hour[7] <- NA
  refuses(as_tensor(data, load ~ .), "\"hour\" of `data` is NA in row 7")
})
