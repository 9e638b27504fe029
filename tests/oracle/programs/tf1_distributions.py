"""tf.contrib's distributions, bijectors and integrate."""

import functools

import tensorflow as tf
from contrib_kit import const, observe, values_of
from kit import fixed_session
from tensorflow.contrib.distributions.python.ops.bijectors import weibull

ds = tf.contrib.distributions
bs = tf.contrib.distributions.bijectors


def above_zero(key, *shape):
    return const(key, *shape) + 1.5


def normal(*shape):
    return ds.Normal(const("loc", *shape), above_zero("scale", *shape))


def triangle():
    return tf.matrix_band_part(const("triangle", 2, 3, 3), -1, 0) + 2 * tf.eye(3)


def tril():
    return ds.MultivariateNormalTriL(const("loc", 3), triangle())


def diag():
    return ds.MultivariateNormalDiag(const("loc", 2, 3), above_zero("scale", 3), 0.5)


def chooser(*shape):
    return ds.Categorical(const("logits", *shape))


# A distribution, and the statistics that 1.15 gave it.
DISTRIBUTIONS = {
    "cauchy": (lambda: ds.Cauchy(const("loc", 2), 2.0), "cdf mode entropy mean"),
    "logistic": (lambda: ds.Logistic(0.5, above_zero("scale", 2)), "cdf log_survival_function mean stddev entropy"),
    "half_normal": (lambda: ds.HalfNormal(above_zero("scale", 2)), "cdf mean stddev mode entropy"),
    "chi2": (lambda: ds.Chi2(above_zero("df", 2)), "cdf mean"),
    "chi2_abs": (lambda: ds.Chi2WithAbsDf([-2.5, 3.1]), "mean"),
    "inverse_gamma": (lambda: ds.InverseGamma([1.5, 3.0], 2.0), "cdf mean stddev mode entropy"),
    "inverse_gamma_softplus": (lambda: ds.InverseGammaWithSoftplusConcentrationRate([2.0, 3.0], -1.0), "mean"),
    "kumaraswamy": (lambda: ds.Kumaraswamy([0.7, 2.0], 3.0), "cdf mean stddev mode entropy"),
    "deterministic": (lambda: ds.Deterministic([1.0, 2.0], 0.1), "cdf mean stddev entropy"),
    "vector_deterministic": (lambda: ds.VectorDeterministic([[1.0, 2.0]]), "mode entropy"),
    "poisson": (lambda: ds.Poisson(log_rate=above_zero("rate", 2)), "cdf mean stddev mode"),
    "geometric": (lambda: ds.Geometric(const("logits", 2)), "cdf mean stddev mode entropy"),
    "negative_binomial": (lambda: ds.NegativeBinomial(4.0, const("logits", 2)), "mean stddev mode"),
    "one_hot": (lambda: ds.OneHotCategorical(const("logits", 2, 3)), "mode entropy covariance"),
    "relaxed": (lambda: ds.RelaxedOneHotCategorical(0.8, const("logits", 2, 3)), ""),
    "exp_relaxed": (lambda: ds.ExpRelaxedOneHotCategorical(0.5, probs=[0.2, 0.8]), ""),
    "relaxed_bernoulli": (lambda: ds.RelaxedBernoulli(0.8, const("logits", 2)), "cdf"),
    "diag": (diag, "mean stddev entropy covariance"),
    "diag_softplus": (lambda: ds.MultivariateNormalDiagWithSoftplusScale([0.0, 1.0], [-1.0, 1.0]), "stddev"),
    "tril": (tril, "mean stddev entropy covariance"),
    "full": (lambda: ds.MultivariateNormalFullCovariance(None, [[2.0, 0.5], [0.5, 1.0]]), "mode entropy"),
    "low_rank": (
        lambda: ds.MultivariateNormalDiagPlusLowRank(const("loc", 3), above_zero("d", 3), None, const("u", 3, 2)),
        "stddev entropy covariance",
    ),
    "independent": (lambda: ds.Independent(normal(2, 3), 1), "mean stddev entropy"),
    "log_normal": (lambda: ds.TransformedDistribution(normal(2), bs.Exp()), "cdf"),
    "repeated": (
        lambda: ds.TransformedDistribution(normal(), bs.Affine(const("b", 3), scale_tril=triangle()), [2], [3]),
        "entropy",
    ),
    "sinh_arcsinh": (lambda: ds.SinhArcsinh([0.0, 1.0], 2.0, 0.3, 1.4), "cdf"),
    "quantized": (lambda: ds.QuantizedDistribution(normal(2), -1.0, 1.0), "cdf survival_function"),
    "mixture": (
        lambda: ds.Mixture(chooser(2, 2), [normal(2), ds.Logistic([3.0, 4.0], 1.0)], use_static_graph=True),
        "log_cdf mean stddev entropy_lower_bound",
    ),
    "same_family": (lambda: ds.MixtureSameFamily(chooser(2), tril()), "mean stddev covariance"),
    "same_family_in_a_batch": (lambda: ds.MixtureSameFamily(chooser(2, 3), normal(2, 3)), "log_cdf mean stddev"),
}
BIJECTORS = {
    "exp": bs.Exp,
    "sigmoid": bs.Sigmoid,
    "softsign": bs.Softsign,
    "square": bs.Square,
    "softplus": lambda: bs.Softplus(0.5),
    "affine_scalar": lambda: bs.AffineScalar(1.0, -2.0),
    "power": lambda: bs.PowerTransform(0.3),
    "sinh_arcsinh": lambda: bs.SinhArcsinh(0.2, 1.3),
    "gumbel": lambda: bs.Gumbel(0.5, 2.0),
    "weibull": lambda: weibull.Weibull(2.0, 1.5),
    "affine": lambda: bs.Affine([1.0, 2.0, 3.0], 2.0, scale_perturb_factor=const("u", 3, 1)),
    "operator": lambda: bs.AffineLinearOperator(None, tf.linalg.LinearOperatorLowerTriangular(triangle())),
    "permute": lambda: bs.Permute([2, 0, 1]),
    "ordered": bs.Ordered,
    "softmax": bs.SoftmaxCentered,
    "triangular": bs.FillTriangular,
    "chain": lambda: bs.Chain([bs.Invert(bs.Exp()), bs.SoftmaxCentered(), bs.AffineScalar(scale=2.0)]),
    "inline": lambda: bs.Inline(tf.exp, tf.log, lambda y: -tf.log(y), lambda x: x, forward_min_event_ndims=0),
    "real_nvp": lambda: bs.RealNVP(1, bs.real_nvp_default_template([4])),
}


def describe(make, statistics):
    distribution = make()
    drawn = distribution.sample(2, seed=3)
    if isinstance(distribution, ds.MixtureSameFamily):  # 1.15 ignored its seed.
        drawn = tf.zeros_like(drawn) + 0.3
    value = tf.identity(drawn)
    results = [
        drawn,
        distribution.log_prob(value),
        distribution.batch_shape_tensor(),
        distribution.event_shape_tensor(),
    ]
    for name in statistics.split():
        results.append(getattr(distribution, name)(*[value] * ("cdf" in name or "survival" in name)))
    return values_of(results), [str(result.shape) for result in results[:2]]


def trace(make):
    bijector, x = make(), tf.cumsum(above_zero("x", 2, 3), 1) / 3
    y = tf.identity(bijector.forward(x))
    volumes = bijector.forward_log_det_jacobian(x, 1), bijector.inverse_log_det_jacobian(y, y.shape.ndims - 1)
    return observe([y, bijector.inverse(y), [volume + tf.zeros([2]) for volume in volumes]])


CASES = {name: functools.partial(describe, *row) for name, row in DISTRIBUTIONS.items()}
CASES.update({f"bijector_{name}": functools.partial(trace, make) for name, make in BIJECTORS.items()})


def case_autoregressive_flow():
    flow = bs.MaskedAutoregressiveFlow(bs.masked_autoregressive_default_template([7], activation=tf.tanh))
    x = const("x", 2, 3)
    y = flow.forward(x)
    bs.masked_dense(x, 5, 2, name="blocks")
    masked = [variable.assign(variable.constraint(variable)) for variable in tf.trainable_variables()[::2]]
    with fixed_session() as session:
        masks = [value != 0 for value in session.run(masked)]
        return masks, session.run([y, flow.inverse(y + 0), flow.inverse_log_det_jacobian(y + 0, 1)])


def case_a_mixture_draws_from_its_components():
    mixture = ds.MixtureSameFamily(ds.Categorical(probs=[0.2, 0.8]), ds.Normal([0.0, 1.0], 0.01))
    return values_of(tf.round(tf.reduce_mean(mixture.sample(20000)) * 10))


def case_copy():
    return values_of(ds.Logistic(1.0, 2.0).copy(loc=3.0).cdf(0.0))


def case_binomial():
    binomial = ds.Binomial(4.0, probs=[0.2, 0.7])
    at = [[0.0], [2.0], [4.0]]
    return values_of([binomial.log_prob(at), binomial.cdf(at), binomial.mean(), binomial.variance(), binomial.mode()])


def case_divergences():
    one_hot = [ds.OneHotCategorical(const(key, 2, 3)) for key in "ab"]
    wide = ds.MultivariateNormalDiag(tf.zeros([3]))
    independent = ds.Independent(normal(2, 3), 1), ds.Independent(ds.Normal(tf.zeros([2, 3]), 1.0), 1)
    pairs = one_hot, (diag(), wide), (diag(), tril()), (tril(), diag()), independent
    return values_of([ds.kl_divergence(*pair) for pair in pairs])


def case_a_relaxed_draw_has_a_gradient():
    logits = const("logits", 2, 3)
    return observe(ds.RelaxedOneHotCategorical(0.7, logits).sample(seed=1), [logits])


def case_statistics():
    x = const("x", 3, 4, 2)
    options = [
        {},
        {"axis": 1, "interpolation": "lower"},
        {"axis": [0, -1], "interpolation": "higher", "keep_dims": True},
    ]
    conjugates = ds.normal_conjugates_known_scale_posterior, ds.normal_conjugates_known_scale_predictive
    normals = [function(normal(2), 2.0, tf.constant(3.0), 4) for function in conjugates]
    running = [
        ds.moving_mean_variance(const("value", 2), 0.9),
        ds.assign_moving_mean_variance(tf.Variable(1.0, False), tf.Variable(2.0, False), 3.0, 0.8),
        ds.assign_log_moving_mean_exp(tf.Variable(1.0, False), 3.0, 0.8),
    ]
    seeds = ds.SeedStream(1, "salt")
    results = [ds.percentile(x, 30.0, **option) for option in options], [(n.loc, n.scale) for n in normals], running
    return values_of(results), [str(seeds()) for _ in range(2)], ds.SeedStream(None, "salt")()


def case_integrate():
    rate, start, times = tf.constant(0.7, tf.float64), tf.constant([1.0, 0.5], tf.float64), [0.0, 0.3, 1.5]
    spiral = lambda y, t: rate * tf.stack([y[1], -y[0]]) + t
    solutions = [
        tf.contrib.integrate.odeint(spiral, start, times, full_output=True)[0],
        tf.contrib.integrate.odeint_fixed(spiral, start, times),
        tf.contrib.integrate.odeint_fixed(spiral, start, times, 0.25, "midpoint"),
    ]
    return observe(solutions, [rate, start])
