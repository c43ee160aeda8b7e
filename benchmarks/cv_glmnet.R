# Seconds for repeated 10-fold cv.glmnet on a design matrix whose last column is the response.
arguments <- commandArgs(trailingOnly = TRUE)
suppressMessages(library(glmnet))
rows <- as.matrix(read.csv(arguments[1]))
x <- rows[, -ncol(rows)]
y <- rows[, ncol(rows)]
invisible(cv.glmnet(x, y))  # loads the package's code, which is not timed
spent <- system.time(for (i in seq_len(as.integer(arguments[2]))) cv.glmnet(x, y))
cat(spent[["user.self"]] + spent[["sys.self"]])
