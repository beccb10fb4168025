# Times one peer on an MDR table, and prints its seconds and any score. Reading is not timed.
arguments <- commandArgs(TRUE)
table <- read.delim(arguments[2], colClasses = "numeric")
y <- table$Class
x <- table[names(table) != "Class"]
if (all(y %in% 0:1)) y <- factor(y)
threads <- max(1, as.numeric(arguments[3]), na.rm = TRUE)
seconds <- function(call) system.time(call)[["elapsed"]]
forest <- function(importance) {
  seconds(ranger::ranger(x = x, y = y, num.trees = 500, importance = importance, num.threads = threads, verbose = FALSE))
}
set.seed(1)
cat(switch(arguments[1],
  importance = forest("permutation"),
  forest = forest("none"),
  cart = seconds(rpart::rpart(y ~ ., cbind(x, y), xval = 0, maxcompete = 0, maxsurrogate = 0)),
  c50 = {
    # Only its C core counts: the R code around it spends far longer on writing the data as text.
    Rprof(profile <- tempfile(), interval = 0.002)
    C50::C5.0(x, y, rules = TRUE)
    Rprof(NULL)
    summaryRprof(profile)$by.self['".C"', "self.time"]
  },
  logic = {
    control <- LogicReg::logreg.anneal.control(start = -1, end = -4, iter = 100000)
    time <- seconds(fit <- LogicReg::logreg(y, 1 * cbind(x > 0, x > 1), type = 2, select = 1,
      ntrees = 1, nleaves = 8, anneal.control = control))
    # Scaled to the million steps that interloci takes.
    c(10 * time, cor(predict(fit), y)^2)
  }
))
