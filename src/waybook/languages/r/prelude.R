# What base R's wrappers give back. Only the values matter here: nothing in this file is run.

vector <- R6Class("vector")

invisible <- function(x) x
identity <- function(x) x
force <- function(x) x
print <- function(x, ...) x
unname <- function(obj) obj
setNames <- function(object, nm) object
rev <- function(x) x
suppressWarnings <- function(expr, ...) expr
suppressMessages <- function(expr, ...) expr
try <- function(expr, ...) expr
tryCatch <- function(expr, ...) expr
withCallingHandlers <- function(expr, ...) expr
match.fun <- function(FUN, ...) FUN
initialize <- function(.Object, ...) .Object
`%||%` <- function(x, y) if (TRUE) x else y

# They hand back what the caller's own code stored, of which nothing is known.
attr <- function(...) anything
.subset2 <- function(...) anything
get <- function(...) anything
get0 <- function(...) anything
getOption <- function(...) anything
unclass <- function(...) anything
readRDS <- function(...) anything

stop <- function(...) NULL
new.env <- function(...) list()

paste <- function(...) ""
paste0 <- function(...) ""
sprintf <- function(...) ""
file.path <- function(...) ""
as.character <- function(...) ""
names <- function(...) ""
length <- function(...) 0
nchar <- function(...) 0
nrow <- function(...) 0
ncol <- function(...) 0
sum <- function(...) 0
as.numeric <- function(...) 0
as.integer <- function(...) 0
seq_len <- function(...) 0
seq_along <- function(...) 0
character <- function(...) ""
numeric <- function(...) 0
integer <- function(...) 0
logical <- function(...) TRUE
