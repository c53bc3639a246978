"""Laplace's approximation to the evidence, for one parameter or several (Chapter 14)."""

import numpy as np

from bvmlib._numerics.arrays import ignore_fp_errors
from bvmlib.asymptotics.limit import normal_limit
from bvmlib.bayes.normalise import log_mass_within
from bvmlib.bayes.posterior import Posterior
from bvmlib.joint.normal import joint_normal_limit
from bvmlib.joint.posterior import JointPosterior
from bvmlib.messages import translate


@ignore_fp_errors
def laplace_evidence(post: Posterior | JointPosterior) -> float:
    r"""Laplace's approximation to ``post.log_evidence``, from the parabola at the MLE.

    It is the logarithm of :math:`\prod_j p_{\hat\theta}(x_j)\,\pi(\hat\theta)\,(2\pi)^{d/2}
    \det(n\hat\imath_n)^{-1/2}`. In a regular model its error is of order 1/n.

    Parameters
    ----------
    post : Posterior or JointPosterior
        Made by `posterior` or `joint_posterior`.

    Returns
    -------
    float
        A logarithm, as ``post.log_evidence`` is.

    Raises
    ------
    ValueError
        If the likelihood has no smooth maximum inside the parameter space, or the prior density
        is zero or infinite there.

    Examples
    --------
    >>> import bvmlib as bvm
    >>> from scipy import stats
    >>> post = bvm.posterior(bvm.Bernoulli(), stats.uniform(), [0, 1], counts=[543, 437])
    >>> round(laplace_evidence(post), 4), round(post.log_evidence, 4)
    (-676.7642, -676.765)
    """
    if isinstance(post, Posterior):
        model, prior, x, counts = (
            post.model,
            post.prior,
            post.samples.values[0],
            post.samples.counts,
        )
        limit = normal_limit(model, x, counts=counts, information="observed")
        mle = np.array([limit.mean()])
        log_likelihood = model.log_likelihood(x, mle[0], counts)
        log_prior = (
            prior.logpdf(mle)[0] if prior.support[0] < mle[0] < prior.support[1] else -np.inf
        )
        log_prior -= log_mass_within(prior, model.bounds)
        log_volume = np.log(np.sqrt(2 * np.pi) * limit.std())
    elif isinstance(post, JointPosterior):
        mle = post.mle()
        log_likelihood = post.log_likelihood(*mle[:, None])[0]
        log_prior = post.prior.logpdf(*mle[:, None])[0] - post.log_prior_mass
        log_volume = -joint_normal_limit(post).logpdf(*mle)
    else:
        raise ValueError(
            translate(
                "expected the result of bvm.posterior or bvm.joint_posterior, not {kind}",
                kind=type(post).__name__,
            )
        )
    if not np.isfinite(log_prior):
        raise ValueError(
            translate(
                "Laplace's approximation needs a prior density that is positive and finite at the "
                "maximum likelihood estimate, {mle}",
                mle=", ".join(f"{value:g}" for value in mle),
            )
        )
    return float(log_likelihood + log_prior + log_volume)
