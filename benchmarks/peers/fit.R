# An R peer, from CSV to coefficients and standard errors: fit.R PEER OUTCOME FILE.
arguments <- commandArgs(TRUE)
peer <- arguments[1]
outcome <- arguments[2]
predictors <- c(paste0("x", 1:8), "a", "b", "c")
columns <- c(outcome, predictors, if (peer == "glmer") "site")
rows <- data.table::fread(arguments[3], select = columns, stringsAsFactors = TRUE, nThread = 2)
formula <- reformulate(predictors, outcome)

if (peer == "fixest") {
  # Absorbing the factors is fixest's fastest way, though it gives them no standard errors.
  fixest::setFixest_nthreads(2)
  absorbed <- as.formula(paste(outcome, "~", paste(predictors[1:8], collapse = "+"), "| a + b + c"))
  fit <- switch(outcome,
    amount = fixest::feols(absorbed, rows, vcov = "iid"),
    event = fixest::feglm(absorbed, rows, "binomial", vcov = "iid"),
    count = fixest::fepois(absorbed, rows, vcov = "iid")
  )
} else if (peer == "clm") {
  rows$grade <- ordered(rows$grade)
  fit <- ordinal::clm(formula, data = rows, link = "probit")
} else if (peer == "glmer") {
  fit <- lme4::glmer(repeated ~ x1 + x2 + a + (1 | site), rows, binomial)
} else if (peer == "rstanarm") {
  fit <- rstanarm::stan_glm(event ~ x1 + x2 + x3 + a, binomial, rows, cores = 2, refresh = 0, seed = 1)
  effective <- min(summary(fit)[names(coef(fit)), "n_eff"])
} else {
  fit <- glm(formula, binomial, rows)
  levels <- lapply(c("a", "b", "c"), function(name) marginaleffects::avg_predictions(fit, variables = name))
  effects <- marginaleffects::avg_slopes(fit)
  tests <- car::Anova(fit)
}
estimates <- if (peer == "glmer") lme4::fixef(fit) else coef(fit)
cat(estimates[["x1"]], sqrt(vcov(fit)["x1", "x1"]), if (peer == "rstanarm") effective, "\n")
