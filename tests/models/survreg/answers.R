# Writes answers.csv: what R's survreg gives for seeded, simulated problems.
# Run `Rscript answers.R` in this folder. The problems go to problems.csv.
library(survival)
set.seed(1)

simulate <- function(n, low = NULL, high = NULL, weighted = FALSE, noise = 1) {
  x <- matrix(round(rnorm(3 * n) + rnorm(n), 3), n)
  true <- drop(1 + x %*% c(1, -0.5, 0.2)) + noise * rnorm(n)
  limits <- function(shares, none) {
    if (is.null(shares)) rep(none, n)
    else unname(quantile(true, shares))[sample(length(shares), n, TRUE)]
  }
  floor <- limits(low, -Inf)
  ceiling <- limits(high, Inf)
  data.frame(
    x, y = round(pmin(pmax(true, floor), ceiling), 4),
    side = (true > ceiling) - (true < floor),
    weight = if (weighted) round(0.01 + 3 * rexp(n), 2) else 1
  )
}

problems <- list(
  uncensored = simulate(20),
  one_limit = simulate(40, 0.5),
  upper_limits = simulate(40, high = c(0.4, 0.7)),
  both_sides = simulate(60, c(0.1, 0.25, 0.4), c(0.6, 0.8, 0.9)),
  weighted = simulate(60, c(0.2, 0.4), c(0.7, 0.9), weighted = TRUE),
  ninety_percent = simulate(120, c(0.88, 0.92)),
  three_measured = simulate(40, 0.93, noise = 4),
  precise = simulate(40, c(0.3, 0.6), noise = 0.01),
  lognormal = transform(
    simulate(60, c(0.3, 0.6), 0.9, weighted = TRUE), y = signif(exp(y), 4)
  )
)

answer <- function(name) {
  rows <- problems[[name]]
  fit <- survreg(
    Surv(ifelse(side < 0, NA, y), ifelse(side > 0, NA, y), type = "interval2") ~
      X1 + X2 + X3,
    rows, weights = weight, dist = if (name == "lognormal") name else "gaussian",
    control = survreg.control(maxiter = 200, rel.tolerance = 1e-13)
  )
  values <- list(
    line = coef(fit), scale = fit$scale, log_likelihood = fit$loglik[2],
    covariance = c(vcov(fit))
  )
  data.frame(
    problem = name, quantity = rep(names(values), lengths(values)),
    value = signif(unlist(values), 11)
  )
}

save <- function(tables, file) {
  write.csv(do.call(rbind, tables), file, row.names = FALSE, quote = FALSE)
}
save(Map(cbind, problem = names(problems), problems), "problems.csv")
save(lapply(names(problems), answer), "answers.csv")
