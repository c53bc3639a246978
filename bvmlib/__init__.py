"""Posteriors, their normal limits and the distance between them.

>>> import bvmlib as bvm
>>> model, x = bvm.Poisson(), bvm.datasets.horse_kicks().expand()
>>> posterior = bvm.posterior(model, bvm.jeffreys_prior(model), x)
>>> round(bvm.total_variation(posterior, bvm.normal_limit(model, x)), 3)
0.017
"""

from importlib import import_module
from typing import Any

from bvmlib import datasets
from bvmlib._numerics.integrand import IntegrationError
from bvmlib.asymptotics.distance import LargestGap, largest_gap, total_variation
from bvmlib.asymptotics.expansion import LocalExpansion, delta_n, local_expansion
from bvmlib.asymptotics.limit import normal_limit
from bvmlib.asymptotics.projection import Projection, kl_projection, misspecified_coverage
from bvmlib.asymptotics.rate import ConvergenceRate, convergence_rate
from bvmlib.asymptotics.sandwich import Sandwich, sandwich
from bvmlib.asymptotics.skew import skew_limit
from bvmlib.bayes.distribution import Distribution, Normal
from bvmlib.bayes.jeffreys import jeffreys_prior
from bvmlib.bayes.normalise import normalise
from bvmlib.bayes.posterior import Posterior, posterior
from bvmlib.bayes.priors import Prior, as_prior, flat_prior
from bvmlib.messages import set_language
from bvmlib.models.base import Model
from bvmlib.models.cauchy import CauchyLocation
from bvmlib.models.custom import custom_model
from bvmlib.models.discrete import Bernoulli, Poisson
from bvmlib.models.errors import NoLimitError, NotRegularError
from bvmlib.models.laplace import LaplaceLocation
from bvmlib.models.logistic import LogisticLocation
from bvmlib.models.normal import NormalMean
from bvmlib.models.positive import Exponential, GammaShape, UniformUpper
from bvmlib.models.scipy_family import scipy_model
from bvmlib.studies.convergence import Convergence, convergence
from bvmlib.studies.coverage import Coverage, coverage, exact_coverage
from bvmlib.studies.sample_size import SampleSize, required_sample_size

__all__ = [
    "Bernoulli",
    "CauchyLocation",
    "Convergence",
    "ConvergenceRate",
    "Coverage",
    "Diagnosis",
    "Distribution",
    "DrawsComparison",
    "Exponential",
    "GammaShape",
    "IntegrationError",
    "JointCoverage",
    "JointNormal",
    "JointPosterior",
    "LaplaceLocation",
    "LargestGap",
    "LocalExpansion",
    "LogisticLocation",
    "Model",
    "NoLimitError",
    "Normal",
    "NormalMean",
    "NotRegularError",
    "Poisson",
    "Posterior",
    "Prior",
    "Projection",
    "Region",
    "SampleSize",
    "Sandwich",
    "UniformUpper",
    "as_prior",
    "check",
    "compare_draws",
    "convergence",
    "convergence_rate",
    "coverage",
    "custom_model",
    "datasets",
    "delta_n",
    "diagnose",
    "exact_coverage",
    "explore",
    "flat_prior",
    "jeffreys_prior",
    "joint_coverage",
    "joint_normal_limit",
    "joint_posterior",
    "joint_total_variation",
    "kl_projection",
    "laplace_evidence",
    "largest_gap",
    "local_expansion",
    "misspecified_coverage",
    "normal_limit",
    "normalise",
    "plot",
    "plot_diagnosis",
    "plot_regions",
    "posterior",
    "required_sample_size",
    "sandwich",
    "scipy_model",
    "set_language",
    "skew_limit",
    "total_variation",
]

# These parts load on first use: they are large, or need matplotlib or ipywidgets.
_MODULE_OF = {
    "check": "checks",
    "compare_draws": "draws",
    "DrawsComparison": "draws",
    "laplace_evidence": "joint",
    "plot_diagnosis": "plot.diagnosis",
    "plot_regions": "plot.regions",
    "Diagnosis": "studies.diagnosis",
    "diagnose": "studies.diagnosis",
    **{name: "joint" for name in __all__ if name.lower().startswith("joint") or name == "Region"},
}


def __getattr__(name: str) -> Any:
    if name in ("explore", "plot"):
        return import_module(f"bvmlib.{name}")
    if name in _MODULE_OF:
        return getattr(import_module(f"bvmlib.{_MODULE_OF[name]}"), name)
    raise AttributeError(f"module 'bvmlib' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
