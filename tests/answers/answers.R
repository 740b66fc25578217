# R's answers on the files in sample_data/. From the project's root, `Rscript tests/answers/answers.R` rewrites
# answers.json. Each case holds the options that glmconsult is given, and the numbers that it must then report.
#
# Needs betareg, brglm2, car, clubSandwich, jsonlite, lme4, lmerTest, MASS, mice, nnet, numDeriv, ordinal, pscl,
# sandwich, survey and survival.

suppressPackageStartupMessages({
  library(sandwich)
  library(survival)
})
bracketed <- function(n, ...) `colnames<-`(contr.treatment(n), paste0("[", n[-1], "]"))
options(contrasts = c("bracketed", "bracketed"), survey.lonely.psu = "adjust")
exactly <- glm.control(epsilon = 1e-13, maxit = 200)
`%or%` <- function(value, otherwise) if (is.null(value)) otherwise else value

# The samples, with the columns that they lack. test_answers.py derives them by the same rules. -----------------

derived <- function(name) {
  d <- read.csv(file.path("sample_data", paste0(name, ".csv")))
  i <- seq_len(nrow(d)) - 1
  d <- transform(d,
    place = i, repeats = 1 + i %% 3, weight = 1 + i %% 7, block = floor(sqrt(i)), stratum = floor(sqrt(i)) %/% 3,
    set = i %/% 6, across = paste0("a", i %% 6), down = paste0("d", i %/% 6)
  )
  d <- switch(name,
    houses = transform(d,
      share = price / 5e5, wild = price + 150000 * (i %% 15 == 0) * (-1)^i, spent = price * (i %% 4 > 0),
      area = ifelse(i %% 2 == 0 & price > 230000, NA, area_m2)
    ),
    recovery = transform(d, smokes = ifelse(i %% 3 == 0, NA, smoker)),
    absences = transform(d, noted = absences * (i %% 4 > 0)),
    falls = transform(d, noted = falls * (i %% 4 > 0)),
    satisfaction = transform(d, rating = ordered(rating, c("poor", "fair", "good", "excellent"))),
    reaction = transform(d,
      slow = ifelse(reaction_ms > 300, "yes", "no"), lapses = floor(exp((reaction_ms - 250) / 50)),
      drifting = reaction_ms + 4 * (i %/% 6 %% 5 - 2) * (sleep_hours - 6) + 7 * (i %% 6 %% 4),
      late = ifelse(reaction_ms + 15 * (i %% 6 %% 4) > 320, "yes", "no")
    ),
    d
  )
  d[] <- lapply(d, function(column) if (is.character(column)) factor(column) else column)
  d
}

# Fits. Each gives its parameters `theta`, their covariance `V`, the df of its t, its `tests`, and `means`: ------
# a function from parameters and rows to one column for each mean that it predicts, per trial or unit of exposure.

columns <- function(f, d) model.matrix(delete.response(terms(f)), d)
linear <- function(f, theta, d, first = 0) drop((x <- columns(f, d)) %*% theta[first + seq_len(ncol(x))])
per_equation <- function(f, d, suffixes) c(outer(colnames(columns(f, d)), suffixes, paste))
with_exposure <- function(f, o) {
  if (is.null(o$exposure)) f else update(f, paste(". ~ . + offset(log(", o$exposure, "))"))
}

from_anova <- function(table) {
  table <- as.data.frame(table)
  rest <- table["Residuals", "Df"]
  table <- table[!rownames(table) %in% "Residuals", ]
  statistic <- table[[grep("^F|Chisq$", names(table))[1]]]
  `rownames<-`(cbind(statistic, table$Df, rest, table[[ncol(table)]]), rownames(table))
}

# For formulas with no interaction. `value` gives the maximised log-likelihood without a term.
by_refits <- function(f, d, value, equations = 1) {
  labels <- labels(terms(f))
  df <- tabulate(attr(columns(f, d), "assign")) * equations
  statistic <- 2 * (value(NULL) - sapply(labels, value))
  cbind(statistic, df, NA, pchisq(statistic, df, lower.tail = FALSE))
}
refitting <- function(f, fit) function(term) c(logLik(fit(if (is.null(term)) f else update(f, paste(". ~ . -", term)))))

# Lets the sandwich package serve a model that has no scores of its own there.
scored <- function(rows, theta) {
  V <- solve(-numDeriv::hessian(function(theta) sum(rows(theta)), theta))
  structure(list(scores = numDeriv::jacobian(rows, theta), V = V), class = "scored")
}
estfun.scored <- function(x, ...) x$scores
bread.scored <- function(x, ...) x$V * nrow(x$scores)

family_of <- function(o) switch(o$pdf,
  normal = gaussian(o$link %or% "identity"), gamma = Gamma("log"), poisson = poisson(), binomial(o$link %or% "logit")
)
glm_formula <- function(f, o) {
  if (!is.null(o$trials)) f[[2]] <- bquote(cbind(.(f[[2]]), .(as.name(o$trials)) - .(f[[2]])))
  with_exposure(f, o)
}
one_mean <- function(f, model, link, ...) list(
  model = model, theta = coef(model), V = vcov(model), links = list(link),
  means = function(theta, d) cbind(link$linkinv(linear(f, theta, d))), ...
)

plain <- function(f, d, o, family = family_of(o)) {
  is_linear <- family$link == "identity"
  model <- if (is_linear) do.call(lm, list(f, d, weights = d$w)) else {
    do.call(glm, list(glm_formula(f, o), family, d, weights = d$w, control = exactly))
  }
  is_quasi <- startsWith(family$family, "quasi")
  tests <- car::Anova(model, test.statistic = if (o$pdf == "normal" || is_quasi) "F" else "LR")
  one_mean(f, model, if (is.call(f[[2]])) make.link("log") else family,
    df = if (o$pdf %in% c("normal", "gamma") || is_quasi) df.residual(model), tests = from_anova(tests),
    log_likelihood = if (!is_quasi) logLik(model), has_leverage = TRUE,
    parameters = if (is.null(o$weights)) {
      switch(o$pdf, normal = c(sigma = sigma(model)), gamma = c(shape = 1 / summary(model)$dispersion))
    }
  )
}

quasi <- function(f, d, o) plain(f, d, o, if (o$pdf == "poisson") quasipoisson() else quasibinomial())

negative_binomial <- function(f, d, o) {
  fit <- function(f) MASS::glm.nb(with_exposure(f, o), d, weights = w, control = glm.control(1e-12, 200))
  model <- fit(f)
  one_mean(f, model, make.link("log"),
    tests = by_refits(f, d, refitting(f, fit)), log_likelihood = logLik(model), has_leverage = TRUE,
    parameters = c(theta = model$theta)
  )
}

beta <- function(f, d, o) {
  fit <- function(f) betareg::betareg(f, d, fstol = 1e-12)
  model <- fit(f)
  found <- one_mean(f, model, make.link("logit"),
    tests = by_refits(f, d, refitting(f, fit)), log_likelihood = logLik(model),
    parameters = c(phi = unname(coef(model, "precision")))
  )
  c(found, list(shown = head(names(coef(model)), -1)))
}

# No package fits the degrees of freedom too, so this maximises dt() on standardised columns.
student <- function(f, d, o) {
  y <- d[[all.vars(f)[1]]]
  fit <- function(f) {
    x <- columns(f, d)
    k <- ncol(x)
    rows <- function(theta) dt((y - x %*% theta[1:k]) / exp(theta[k + 1]), exp(theta[k + 2]), log = TRUE) - theta[k + 1]
    start <- lm.fit(x, y)
    found <- optim(c(start$coefficients, log(sd(start$residuals)), 2), function(theta) -sum(rows(theta)),
      method = "BFGS", control = list(parscale = c(sd(y) / sqrt(colSums(x^2)), 0.1, 0.3), reltol = 1e-15, maxit = 5000)
    )
    list(theta = found$par, value = -found$value, rows = rows)
  }
  best <- fit(f)
  model <- scored(best$rows, best$theta)
  list(
    model = model, theta = best$theta, V = model$V, shown = colnames(columns(f, d)), df = nrow(d) - ncol(columns(f, d)),
    links = list(make.link("identity")), means = function(theta, d) cbind(linear(f, theta, d)),
    tests = by_refits(f, d, function(term) fit(update(f, paste(". ~ . -", term %or% "nothing")))$value),
    log_likelihood = best$value, parameters = setNames(exp(tail(best$theta, 2)), c("sigma", "nu"))
  )
}

softmax <- function(f, d, o) {
  y <- d[[all.vars(f)[1]]]
  fitted <- do.call(nnet::multinom, list(f, d, weights = d$w, reltol = 1e-15, maxit = 2000, trace = FALSE))
  theta <- setNames(c(t(coef(fitted))), per_equation(f, d, levels(y)[-1]))
  means <- function(theta, d) {
    odds <- exp(cbind(0, columns(f, d) %*% matrix(theta, ncol = nlevels(y) - 1)))
    `colnames<-`(odds / rowSums(odds), levels(y))
  }
  model <- scored(function(theta) d$w * log(means(theta, d)[cbind(seq_along(y), y)]), theta)
  list(
    model = model, theta = theta, V = model$V, means = means, links = rep(list(make.link("logit")), nlevels(y)),
    tests = from_anova(car::Anova(fitted)), log_likelihood = logLik(fitted), equations = nlevels(y) - 1
  )
}

ordinal <- function(f, d, o) {
  labels <- levels(d[[all.vars(f)[1]]])
  fit <- function(f) do.call(ordinal::clm, list(f, data = d, weights = d$w, link = o$link, gradTol = 1e-10))
  model <- fit(f)
  link <- make.link(o$link)
  cuts <- seq_along(model$alpha)
  means <- function(theta, d) {
    below <- link$linkinv(outer(-linear(f, c(0, theta[-cuts]), d), theta[cuts], "+"))
    `colnames<-`(cbind(below, 1) - cbind(0, below), labels)
  }
  list(
    model = model, theta = coef(model), V = vcov(model), means = means, links = rep(list(link), length(labels)),
    tests = by_refits(f, d, refitting(f, fit)), log_likelihood = logLik(model)
  )
}

two_links <- lapply(c("log", "logit", "log"), make.link)
two_part <- function(f, d, o) {
  dist <- if (o$pdf == "poisson") "poisson" else "negbin"
  fit <- function(f) {
    both <- as.formula(paste(deparse1(with_exposure(f, o)), "|", deparse1(f[[3]])))
    (if (o$zeros == "hurdle") pscl::hurdle else pscl::zeroinfl)(both, d, dist = dist, reltol = 1e-15)
  }
  fitted <- fit(f)
  names <- per_equation(f, d, c("amount", if (o$zeros == "hurdle") "any" else "never"))
  theta <- c(setNames(coef(fitted), names), if (dist == "negbin") log(fitted$theta))
  # The likelihood is written out because pscl's covariance and scores leave theta out.
  parts <- function(theta, d) {
    time <- if (is.null(o$exposure)) 1 else d[[o$exposure]]
    mu <- exp(linear(f, theta, d)) * time
    chance <- function(y) if (dist == "poisson") dpois(y, mu) else dnbinom(y, exp(theta[length(theta)]), mu = mu)
    second <- plogis(linear(f, theta, d, length(names) / 2))
    above <- 1 - chance(0)
    any <- if (o$zeros == "hurdle") second else (1 - second) * above
    list(time = time, mu = mu, chance = chance, above = above, any = any)
  }
  y <- d[[all.vars(f)[1]]]
  rows <- function(theta) with(parts(theta, d), log(ifelse(y > 0, any / above * chance(y), 1 - any)))
  means <- function(theta, d) with(parts(theta, d), cbind(any * mu / above / time, any, amount = mu / above / time))
  model <- scored(rows, theta)
  stopifnot(
    all.equal(sum(rows(theta)), c(logLik(fitted))),
    all.equal(sqrt(diag(model$V))[seq_along(names)], unname(sqrt(diag(vcov(fitted)))), 0.01),
    all.equal(means(theta, d)[, 1] * parts(theta, d)$time, predict(fitted))
  )
  list(
    model = model, theta = theta, V = model$V, shown = names, means = means, links = two_links, equations = 2,
    tests = by_refits(f, d, refitting(f, fit), 2), log_likelihood = logLik(fitted),
    parameters = if (dist == "negbin") c(theta = unname(fitted$theta))
  )
}

two_glms <- function(f, d, o) {
  has_any <- d[[all.vars(f)[1]]] > 0
  amount <- glm(f, Gamma("log"), d[has_any, ], control = exactly)
  any <- glm(update(f, has_any ~ .), binomial, cbind(d, has_any), control = exactly)
  means <- function(theta, d) {
    parts <- cbind(any = plogis(linear(f, theta, d, length(theta) / 2)), amount = exp(linear(f, theta, d)))
    cbind(parts[, 1] * parts[, 2], parts)
  }
  list(
    theta = setNames(c(coef(amount), coef(any)), per_equation(f, d, c("amount", "any"))), means = means,
    V = as.matrix(Matrix::bdiag(vcov(amount), vcov(any))), links = two_links, df = NA,
    log_likelihood = logLik(amount) + logLik(any)
  )
}

# brglm2 gives the estimates. Intervals and tests profile the same penalised likelihood, as logistf does.
firth <- function(f, d, o) {
  family <- family_of(o)
  model <- glm(glm_formula(f, o), family, d,
    method = brglm2::brglmFit, type = "MPL_Jeffreys", epsilon = 1e-12, maxit = 500
  )
  x <- columns(f, d)
  theta <- coef(model)
  se <- sqrt(diag(vcov(model)))
  deviance <- function(theta) {
    eta <- drop(x %*% theta) + (model$offset %or% 0)
    mu <- family$linkinv(eta)
    information <- crossprod(x * family$mu.eta(eta) * sqrt(model$prior.weights / family$variance(mu)))
    sum(family$dev.resids(model$y, mu, model$prior.weights)) - c(determinant(information)$modulus)
  }
  rise <- function(held, values) {
    start <- theta + drop(vcov(model)[, held, drop = FALSE] %*% solve(vcov(model)[held, held], values - theta[held]))
    optim(start[-held], function(rest) deviance(replace(start, -held, rest)),
      method = "BFGS", control = list(parscale = se[-held], reltol = 1e-14, maxit = 2000)
    )$value - deviance(theta)
  }
  end <- function(j, side) {
    theta[j] + side * uniroot(function(far) rise(j, theta[j] + side * far) - qchisq(0.95, 1), c(1, 3) * se[j],
      extendInt = "upX", tol = 1e-8 * se[j]
    )$root
  }
  held <- function(term) which(attr(x, "assign") == match(term, labels(terms(f))))
  profile <- function(j) c(end(j, -1), end(j, 1), pchisq(rise(j, 0), 1, lower.tail = FALSE))
  one_mean(f, model, family,
    profile = t(sapply(seq_along(theta), profile)),
    tests = by_refits(f, d, function(term) if (is.null(term)) 0 else -rise(held(term), 0) / 2)
  )
}

matched <- function(f, d, o) {
  fit <- function(f) clogit(update(f, as.integer(.) - 1 ~ . + strata(set)), d, eps = 1e-12, toler.chol = 1e-13)
  model <- fit(f)
  list(theta = coef(model), V = vcov(model), tests = by_refits(f, d, refitting(f, fit)), log_likelihood = logLik(model))
}

surveyed <- function(f, d, o, everyone) {
  ids <- reformulate(o$cluster %or% "1")
  design <- survey::svydesign(ids, strata = ~stratum, weights = ~weight, data = everyone)[everyone$place %in% d$place, ]
  family <- switch(o$pdf, bernoulli = quasibinomial(), poisson = quasipoisson(), family_of(o))
  model <- do.call(survey::svyglm, list(glm_formula(f, o), design, family = family, control = exactly))
  found <- one_mean(f, model, family, df = survey::degf(design))
  c(found, list(tests = by_wald(f, d, found)))
}

linear_mixed <- function(f, d, o) {
  model <- lmerTest::lmer(f, d, control = lme4::lmerControl("bobyqa", optCtrl = list(rhoend = 1e-10)))
  tests <- anova(model, type = 2)
  list(
    theta = lme4::fixef(model), V = as.matrix(vcov(model)), df = function(by) lmerTest::contest1D(model, c(by))$df,
    means = function(theta, d) cbind(linear(lme4::nobars(f), theta, d)), links = list(make.link("identity")),
    tests = as.matrix(tests[c("F value", "NumDF", "DenDF", "Pr(>F)")]),
    parameters = c(spreads(model), sigma = sigma(model))
  )
}

general_mixed <- function(f, d, o) {
  control <- lme4::glmerControl("bobyqa", tolPwrss = 1e-12, optCtrl = list(rhoend = 1e-10))
  fit <- function(f) lme4::glmer(f, d, family_of(o), control, nAGQ = if (length(lme4::findbars(f)) > 1) 1 else 25)
  model <- fit(f)
  fixed <- lme4::nobars(f)
  sds <- seq_along(model@theta)
  order <- c(seq_along(model@beta) + length(sds), sds)
  # Means are over all groups, so their errors take in those of the groups' SDs.
  z <- seq(-8, 8, 0.1)
  means <- function(theta, d) {
    sd <- sqrt(sum(tail(theta, length(sds))^2))
    unname(family_of(o)$linkinv(outer(linear(fixed, theta, d), sd * z, "+")) %*% proportions(dnorm(z)))
  }
  list(
    theta = c(lme4::fixef(model), model@theta), V = 2 * solve(model@optinfo$derivs$Hessian)[order, order],
    shown = names(lme4::fixef(model)), means = means, links = list(family_of(o)), parameters = spreads(model),
    tests = by_refits(fixed, d, refitting(f, fit))
  )
}

spreads <- function(model) with(as.data.frame(lme4::VarCorr(model)), {
  names <- ifelse(is.na(var2), ifelse(var1 == "(Intercept)", sprintf("sd(%s)", grp), sprintf("sd(%s|%s)", var1, grp)),
    sprintf("cor(Intercept,%s|%s)", var2, grp)
  )
  setNames(sdcor, names)[grp != "Residual"]
})

imputed <- function(f, d, o) {
  d <- d[all.vars(f)]
  methods <- ifelse(sapply(d, anyNA), ifelse(sapply(d, is.factor), "logreg", "norm"), "")
  tables <- mice::complete(mice::mice(d, 500, methods, maxit = 3, seed = 1, printFlag = FALSE), "all")
  pool <- mice::pool(lapply(tables, function(table) glm(f, family_of(o), table)))$pooled
  list(
    theta = setNames(pool$estimate, pool$term), V = diag(pool$t), df = NA,
    missing_information = setNames(pool$fmi, pool$term)
  )
}

# Errors other than the model's own. --------------------------------------------------------------------------

by_wald <- function(f, d, fit) {
  labels <- labels(terms(f))
  if (any(attr(terms(f), "order") > 1)) {
    # For a glm, car's Wald tests ignore `vcov.` unless its default method is called.
    table <- car:::Anova.default(fit$model, vcov. = fit$V, test.statistic = "Chisq")[labels, ]
    statistic <- table$Chisq
    df <- table$Df
  } else {
    x <- columns(f, d)
    term <- attr(x, "assign")[match(sub(" .*", "", names(fit$theta)), colnames(x))]
    places <- lapply(seq_along(labels), function(k) which(term == k))
    statistic <- sapply(places, function(own) fit$theta[own] %*% solve(fit$V[own, own], fit$theta[own]))
    df <- lengths(places)
  }
  rest <- fit$df %or% Inf
  p <- pf(statistic / df, df, rest, lower.tail = FALSE)
  `rownames<-`(if (is.finite(rest)) cbind(statistic / df, df, rest, p) else cbind(statistic, df, NA, p), labels)
}

robust <- function(f, d, o, fit) {
  if (!is.null(o$cluster)) {
    fit$V <- vcovCL(fit$model, d[[o$cluster]], type = if (o$pdf == "normal") "HC1" else "HC0")
    fit$df <- length(unique(d[[o$cluster]])) - 1
  } else {
    fit$V <- if (isTRUE(fit$has_leverage) && is.null(o$weights)) vcovHC(fit$model, "HC3") else sandwich(fit$model)
  }
  fit$tests <- by_wald(f, d, fit)
  fit
}

# R has no counterpart to the default's degrees of freedom, so only estimates and standard errors are given.
hc3 <- function(f, d, o, fit) modifyList(fit, list(V = vcovHC(fit$model, "HC3"), df = NA, tests = NULL))

# CR2 of the working regression, whose rows have equal variances if the model is right. Under the normal pdf
# that is the model itself.
cr2 <- function(f, d, o, fit) {
  root <- sqrt(weights(fit$model, "working"))
  x <- columns(f, d) * root
  working <- lm(drop(x %*% fit$theta) + root * residuals(fit$model, "working") ~ 0 + x)
  V <- clubSandwich::vcovCR(working, d[[o$cluster]], "CR2")
  fit$V <- as.matrix(V)
  fit$df <- function(by) clubSandwich::linear_contrast(working, V, rbind(by))$df
  single <- which(tabulate(assign <- attr(columns(f, d), "assign")) == 1)
  tests <- clubSandwich::coef_test(working, V)[match(single, assign), ]
  fit$tests <- `rownames<-`(cbind(tests$tstat^2, 1, tests$df_Satt, tests$p_Satt), labels(terms(f))[single])
  fit
}

# From a fit to its numbers. ----------------------------------------------------------------------------------

# Each element of `of(theta)` with its delta-method SE, the ends of an interval built on `link`, and p.
estimates <- function(fit, of, links = list(make.link("identity")), confidence = 0.95) {
  value <- of(fit$theta)
  se <- sqrt(diag(fit$V))
  per_se <- numDeriv::jacobian(function(z) of(fit$theta + z * se), 0 * se, method.args = list(eps = 0.01, r = 2))
  rows <- Map(function(value, by, link) {
    df <- if (is.function(fit$df)) fit$df(by) else fit$df %or% Inf
    se <- sqrt(drop(by %*% fit$V %*% by))
    centre <- link$linkfun(value)
    reach <- se / link$mu.eta(centre)
    ends <- link$linkinv(centre + c(-1, 1) * reach * qt((1 + confidence) / 2, df))
    c(value, se, ends, 2 * pt(-abs(centre / reach), df))
  }, value, asplit(t(per_se) / se, 2), links)
  do.call(rbind, rows)
}

keyed <- function(table, ...) {
  if (is.null(table)) return(NULL)
  table <- as.matrix(table)
  setNames(lapply(seq_len(nrow(table)), function(k) unname(table[k, ])), trimws(paste(..., rownames(table))))
}

averages <- function(f, d, o, fit) {
  size <- d$w * (if (is.null(role <- o$trials %or% o$exposure)) 1 else d[[role]])
  at <- function(theta, name, value) {
    d[[name]][] <- value
    means <- fit$means(theta, d)
    found <- apply(means, 2, weighted.mean, size)
    if (!is.null(o$zeros)) found["amount"] <- weighted.mean(means[, "amount"], size * (d[[all.vars(f)[1]]] > 0))
    found
  }
  within_one <- list(linkfun = atanh, linkinv = tanh, mu.eta = function(eta) 1 / cosh(eta)^2)
  of_gaps <- lapply(fit$links, function(link) if (link$linkinv(9) <= 1) within_one else make.link("identity"))
  interval <- function(of, ...) estimates(fit, of, ..., confidence = o$confidence %or% 0.95)[, 1:4, drop = FALSE]
  found <- list()
  for (name in all.vars(lme4::nobars(f)[[3]])) {
    x <- d[[name]]
    if (!is.factor(x)) {
      h <- 1e-4 * sd(x)
      slope <- function(theta) (at(theta, name, x + h) - at(theta, name, x - h)) / (2 * h)
      found <- c(found, keyed(interval(slope), "effect", name))
    }
    for (level in levels(x)) {
      own <- function(theta) at(theta, name, level)
      reference <- function(theta) at(theta, name, levels(x)[1])
      found <- c(found, keyed(interval(own, fit$links), "level", name, level))
      if (level == levels(x)[1]) next
      found <- c(found, keyed(interval(function(theta) own(theta) - reference(theta), of_gaps), "effect", name, level))
      if (o$pdf %in% c("bernoulli", "binomial")) {
        ratio <- interval(function(theta) own(theta) / reference(theta), list(make.link("log")))
        found <- c(found, keyed(ratio, "ratio", name, level))
      }
    }
  }
  found
}

numbers <- function(f, d, o, fit) {
  table <- estimates(fit, identity, confidence = o$confidence %or% 0.95)
  if (!is.null(fit$profile)) table[, 3:5] <- fit$profile
  table <- table[fit$shown %or% TRUE, , drop = FALSE]
  table[grepl("|", rownames(table), fixed = TRUE), 5] <- NA # a threshold is not tested
  # A curve's own coefficients and its intercept depend on the basis.
  if ("curve" %in% all.names(f)) table <- table[!grepl("curve|Intercept", rownames(table)), , drop = FALSE]
  found <- c(
    keyed(table, "coefficient"), if (!is.null(fit$means)) averages(f, d, o, fit), keyed(fit$tests, "test"),
    keyed(fit$parameters, "parameter"), keyed(fit$missing_information, "missing"),
    if (is.null(o$weights)) keyed(fit$log_likelihood, "log-likelihood")
  )
  keys <- sub("(Intercept)", "Intercept", names(found), fixed = TRUE)
  setNames(lapply(found, signif, 6), sub("curve\\((\\w+)\\)", "\\1", keys))
}

cases <- list()
case <- function(name, model, fit = model$fit, errors = NULL, tolerance = NULL, ...) {
  o <- modifyList(model$options, list(...))
  everyone <- derived(model$sample)
  f <- as.formula(o$formula)
  d <- if (is.null(o$where)) everyone else everyone[eval(str2lang(o$where), everyone), ]
  if (is.null(o$impute)) d <- droplevels(d[complete.cases(d[all.vars(f)]), ])
  if (!is.null(o$frequency)) d <- d[rep(seq_len(nrow(d)), d$repeats), ]
  d$w <- if (is.null(o$weights)) 1 else d$weight
  curve <- function(x) {
    knots <- quantile(eval(substitute(x), d), c(0.05, 0.35, 0.65, 0.95))
    splines::ns(x, knots = knots[2:3], Boundary.knots = knots[c(1, 4)])
  }
  found <- if (is.null(o$strata)) fit(f, d, o) else surveyed(f, d, o, everyone)
  if (!is.null(errors)) found <- errors(f, d, o, found)
  cases[[paste0(model$name, ": ", name)]] <<- Filter(length, list(
    sample = model$sample, options = o, tolerance = tolerance, numbers = numbers(f, d, o, found)
  ))
}

# The cases. --------------------------------------------------------------------------------------------------

cell <- function(name, sample, fit, formula, pdf, ...) {
  list(name = name, sample = sample, fit = fit, options = list(formula = formula, pdf = pdf, ...))
}
cells <- list(
  cell("normal", "houses", plain, "price ~ area_m2 * district", "normal"),
  cell("normal, log link", "houses", plain, "price ~ area_m2 + garden", "normal", link = "log"),
  cell("log(y)", "houses", plain, "log(price) ~ log(area_m2) + garden", "normal"),
  cell("student-t", "houses", student, "wild ~ area_m2 + district", "student-t"),
  cell("gamma", "houses", plain, "price ~ area_m2 + district", "gamma"),
  cell("beta", "houses", beta, "share ~ area_m2 + garden", "beta"),
  cell("logit", "recovery", plain, "recovered ~ age + treatment * smoker", "bernoulli"),
  cell("probit", "recovery", plain, "recovered ~ age + treatment", "bernoulli", link = "probit"),
  cell("cloglog", "recovery", plain, "recovered ~ age + treatment", "bernoulli", link = "cloglog"),
  cell("softmax", "commute", softmax, "mode ~ distance_km + children", "categorical"),
  cell("ordered probit", "satisfaction", ordinal, "rating ~ wait_min + solved", "categorical", link = "probit"),
  cell("ordered logit", "satisfaction", ordinal, "rating ~ wait_min + solved", "categorical", link = "logit"),
  cell("poisson", "falls", plain, "falls ~ age * programme", "poisson", exposure = "days"),
  cell("negative binomial", "absences", negative_binomial, "absences ~ service_years + shift", "negative-binomial"),
  cell("binomial", "seeds", plain, "germinated ~ temperature_c + soaked", "binomial", trials = "sown"),
  cell("binomial probit", "seeds", plain, "germinated ~ temperature_c + soaked", "binomial",
    trials = "sown", link = "probit"
  ),
  cell("binomial cloglog", "seeds", plain, "germinated ~ temperature_c + soaked", "binomial",
    trials = "sown", link = "cloglog"
  ),
  cell("hurdle", "falls", two_part, "falls ~ age + programme", "poisson", exposure = "days", zeros = "hurdle"),
  cell("inflated", "falls", two_part, "noted ~ programme", "poisson", exposure = "days", zeros = "inflated"),
  cell("negative binomial hurdle", "absences", two_part, "noted ~ service_years",
    "negative-binomial", zeros = "hurdle"
  ),
  cell("negative binomial inflated", "absences", two_part, "noted ~ service_years",
    "negative-binomial", zeros = "inflated"
  )
)
names(cells) <- sapply(cells, `[[`, "name")
additive <- function(model) {
  model$options$formula <- sub("*", "+", model$options$formula, fixed = TRUE)
  model
}

for (model in cells) {
  case("model's errors", model, se = "model")
  # sandwich has no HC3 for betareg.
  if (model$name != "beta") case("robust", model, errors = robust, se = "robust")
  case("vcovCL", model, errors = robust, se = "robust", cluster = "block")
}
weighed <- c("normal", "gamma", "logit", "softmax", "ordered probit", "poisson", "negative binomial", "binomial")
for (model in cells[weighed]) {
  case("frequencies", model, se = "model", frequency = "repeats")
  case("weights", model, errors = robust, se = "robust", weights = "weight")
}
by_age <- cell("normal", "houses", plain, "price ~ age_years + district", "normal")
for (model in list(by_age, additive(cells$logit), additive(cells$poisson))) {
  case("CR2", model, errors = cr2, cluster = "block")
  case("weights, HC3", model, errors = hc3, weights = "weight")
  case("frequencies, robust", model, errors = robust, se = "robust", frequency = "repeats")
  case("weights, vcovCL", model, errors = robust, se = "robust", weights = "weight", cluster = "block")
  # The last stratum of houses and of recovery has one unit.
  case("survey", model, weights = "weight", strata = "stratum", cluster = "block")
  case("survey's domain", model, weights = "weight", strata = "stratum", cluster = "block", where = "place >= 20")
}
case("strata alone", by_age, weights = "weight", strata = "stratum")
case("90% on few rows", cells$normal, se = "model", confidence = 0.9, where = "place < 20")
case("HC3 by default", cells$poisson, errors = hc3, formula = "noted ~ age + programme")
crossing <- cell("poisson", "absences", quasi, "absences ~ across + down", "poisson")
case("Pearson's dispersion", crossing, where = "place < 24")
case("Pearson's dispersion", cells$binomial, quasi, formula = "germinated ~ across + down")
for (model in lapply(cells[c("logit", "probit", "poisson", "binomial")], additive)) {
  case("Firth", model, firth, method = "firth", se = "model", where = "place < 30", tolerance = 0.003)
}
case("curve", cells$normal, formula = "price ~ curve(area_m2) + garden", se = "model")
case("curve, frequencies", cells$logit, formula = "recovered ~ curve(age) + treatment",
  se = "model", frequency = "repeats"
)
case("model's errors", cell("gamma hurdle", "houses", two_glms, "spent ~ area_m2 + garden", "gamma",
  zeros = "hurdle"), se = "model"
)
case("matched sets", cells$logit, matched, formula = "recovered ~ age + treatment", matched = "set", se = "model")

# Both sides draw at random, so these agree only within Monte Carlo error.
case("imputed amounts", cells$normal, imputed, formula = "price ~ area + district", impute = 100,
  se = "model", tolerance = 0.15
)
case("imputed levels", cells$logit, imputed, formula = "recovered ~ age + smokes", impute = 100,
  se = "model", tolerance = 0.15
)

mixed <- cell("normal", "reaction", linear_mixed,
  "reaction_ms ~ sleep_hours + across + (1 | person)", "normal", se = "model"
)
case("group intercepts", mixed)
case("group slopes", mixed, formula = "drifting ~ sleep_hours + coffee + (sleep_hours | person)")
case("crossed groups", mixed, formula = "drifting ~ sleep_hours + (1 | person) + (1 | across)")
case("nested groups", mixed, formula = "drifting ~ sleep_hours + (1 | stratum) + (1 | stratum:person)")
mixed <- cell("logit", "reaction", general_mixed, "slow ~ sleep_hours + coffee + (1 | person)",
  "bernoulli", se = "model"
)
case("group intercepts", mixed, tolerance = 0.003)
case("crossed groups", mixed, formula = "late ~ sleep_hours + (1 | person) + (1 | across)", tolerance = 0.003)
mixed <- cell("poisson", "reaction", general_mixed, "lapses ~ sleep_hours + coffee + (1 | person)",
  "poisson", se = "model"
)
case("group intercepts", mixed, tolerance = 0.003)

lines <- sapply(cases, jsonlite::toJSON, auto_unbox = TRUE, digits = NA, na = "null")
writeLines(c("{", paste0('"', names(cases), '":', lines, collapse = ",\n"), "}"), "tests/answers/answers.json")
