# Seconds and negative log-likelihood of one run of simulated annealing on the species-specific structure.
arguments <- commandArgs(trailingOnly = TRUE)
trees <- read.csv(arguments[1])
pairs <- read.csv(arguments[2])
classes <- max(pairs$class)
crowded <- sort(unique(pairs$tree))
# gmax, X0, Xb, climate optimum and width, sigma, alpha, beta, C, and a lambda for each class
start <- c(5, 3, 1.5, mean(trees$climate), 2, 1, 1, 1, 0.02, rep(0.5, classes))
upper <- c(100, 30, 3, 20, 20, 100, 4, 4, 10, rep(1, classes))
nll <- function(p) {
  if (any(p <= 0 | p > upper)) return(1e12)
  nci <- numeric(nrow(trees))
  nci[crowded] <- rowsum(p[9 + pairs$class] * pairs$size^p[7] / pairs$distance^p[8], pairs$tree)
  effects <- (log(trees$size / p[2]) / p[3])^2 + ((trees$climate - p[4]) / p[5])^2
  -sum(dnorm(trees$growth, p[1] * exp(-effects / 2 - p[9] * nci), p[6], log = TRUE))
}
set.seed(1)
control <- list(maxit = as.integer(arguments[3]), parscale = start / 10)
spent <- system.time(fit <- optim(start, nll, method = "SANN", control = control))
cat(spent[["user.self"]] + spent[["sys.self"]], fit$value)
