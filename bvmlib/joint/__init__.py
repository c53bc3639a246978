"""Posteriors of several parameters, from any log-likelihood and log prior (Chapters 12, 14)."""

from bvmlib.joint.coverage import JointCoverage, joint_coverage
from bvmlib.joint.laplace import laplace_evidence
from bvmlib.joint.normal import JointNormal, joint_normal_limit, joint_total_variation
from bvmlib.joint.posterior import JointPosterior, joint_posterior
from bvmlib.joint.region import Region

__all__ = [
    "JointCoverage",
    "JointNormal",
    "JointPosterior",
    "Region",
    "joint_coverage",
    "joint_normal_limit",
    "joint_posterior",
    "joint_total_variation",
    "laplace_evidence",
]
