# An R peer, from CSV to coefficients and standard errors: fit.R PEER OUTCOME FILE.
arguments <- commandArgs(TRUE)
peer <- arguments[1]
outcome <- arguments[2]
predictors <- c(paste0("x", 1:8), "a", "b", "c")
rows <- data.table::fread(arguments[3], stringsAsFactors = TRUE, na.strings = "", nThread = 2)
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
  group <- if (outcome == "sloped") "(x1 | site)" else "(1 | site)"
  fit <- lme4::glmer(reformulate(c("x1", "x2", "a", group), outcome), rows, binomial)
} else if (peer == "lmer") {
  fit <- lme4::lmer(rating ~ x1 + (1 | s) + (1 | d), rows)
} else if (peer == "lm") {
  fit <- lm(wide ~ x1 + a + b, rows)
} else if (peer == "pscl") {
  fit <- pscl::hurdle(formula, rows)
} else if (peer == "survey") {
  design <- survey::svydesign(~psu, strata = ~stratum, weights = ~weight, data = rows, nest = TRUE)
  fit <- survey::svyglm(formula, design, family = quasibinomial)
} else if (peer == "mice") {
  tables <- mice::mice(rows[, c("patchy", "x1", "x2", "x3", "a")], m = 5, seed = 1, printFlag = FALSE)
  pooled <- summary(mice::pool(with(tables, lm(patchy ~ x1 + x2 + x3 + a))))
  cat(unlist(pooled[pooled$term == "x1", c("estimate", "std.error")]), "\n")
  quit()
} else if (peer == "rstanarm") {
  fit <- rstanarm::stan_glm(event ~ x1 + x2 + x3 + a, binomial, rows, cores = 2, refresh = 0, seed = 1)
  effective <- min(summary(fit)[names(coef(fit)), "n_eff"])
} else {
  fit <- glm(formula, binomial, rows)
  levels <- lapply(c("a", "b", "c"), function(name) marginaleffects::avg_predictions(fit, variables = name))
  effects <- marginaleffects::avg_slopes(fit)
  tests <- car::Anova(fit)
}
estimates <- if (peer %in% c("glmer", "lmer")) lme4::fixef(fit) else coef(fit)
slope <- if (peer == "pscl") "count_x1" else "x1"
cat(estimates[[slope]], sqrt(vcov(fit)[slope, slope]), if (peer == "rstanarm") effective, "\n")
