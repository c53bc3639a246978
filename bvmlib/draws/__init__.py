"""Checking a sampler's draws against a posterior or its normal limit."""

from bvmlib.draws.comparison import compare_draws
from bvmlib.draws.report import DrawsComparison

__all__ = ["DrawsComparison", "compare_draws"]
