# Colours that stay apart for colour-blind readers.

# For groups and components: Okabe and Ito's, without the black and the yellow, while they last.
group_colours <- function(count) {
  okabe_ito <- unname(grDevices::palette.colors(9, "Okabe-Ito"))[c(6, 7, 4, 2, 8, 3, 9)]
  if (count <= length(okabe_ito)) okabe_ito[seq_len(count)] else grDevices::hcl.colors(count)
}

# Arguments for image(): from white at zero, and diverging about zero if any value is negative.
heat_scale <- function(values) {
  top <- max(abs(values), .Machine$double.xmin, na.rm = TRUE)
  if (any(values < 0, na.rm = TRUE)) {
    list(col = grDevices::hcl.colors(101, "Blue-Red 3"), zlim = c(-top, top))
  } else {
    list(col = grDevices::hcl.colors(100, "Blues 3", rev = TRUE), zlim = c(0, top))
  }
}
