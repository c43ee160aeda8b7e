"""Two LASSO models, with a row per pair and a row per tree, solved by glmnet."""
