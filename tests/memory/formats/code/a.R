a_r <- function(n) { # why
  f("a", 'b')
}
