# Seconds that randomForest takes to grow a forest and predict out of bag: the median of several fits.
# Usage: Rscript invasion_forest.R table.csv trees repeats
suppressMessages(library(randomForest))
arguments <- commandArgs(trailingOnly = TRUE)
plants <- read.csv(arguments[1])
outcome <- factor(plants$naturalized)
predictors <- as.matrix(plants[names(plants) != "naturalized"])
seconds <- replicate(as.integer(arguments[3]), {
  used <- system.time(randomForest(predictors, outcome, ntree = as.integer(arguments[2])))
  used[["user.self"]] + used[["sys.self"]]
})
cat(median(seconds))
