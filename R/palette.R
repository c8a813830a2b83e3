# Colours that stay apart for colour-blind readers.

# For groups and components: Okabe and Ito's while they last, then Paul Tol's muted ones, then
# viridis, dealt so that neighbours differ in lightness.
group_colours <- function(count) {
  okabe_ito <- unname(grDevices::palette.colors(9, "Okabe-Ito"))[c(6, 7, 4, 2, 8, 3, 9)]
  muted <- c(
    "#332288", "#CC6677", "#117733", "#DDCC77", "#882255", "#88CCEE", "#999933", "#AA4499",
    "#44AA99", "#BBBBBB"
  )
  if (count <= length(okabe_ito)) return(okabe_ito[seq_len(count)])
  if (count <= length(muted)) return(muted[seq_len(count)])
  grDevices::hcl.colors(count)[order((seq_len(count) - 1) %% ceiling(count / 3))]
}

# Arguments for image(): from white at zero to blue, and to red below zero if any value is.
heat_scale <- function(values) {
  top <- max(abs(values), 0, na.rm = TRUE)
  if (top == 0) top <- 1
  if (any(values < 0, na.rm = TRUE)) {
    list(col = grDevices::hcl.colors(101, "Blue-Red 3", rev = TRUE), zlim = c(-top, top))
  } else {
    list(col = grDevices::hcl.colors(100, "Blues 3", rev = TRUE), zlim = c(0, top))
  }
}

# Blue, or vermilion below zero.
sign_colours <- function(values) group_colours(2)[1 + (values < 0)]
