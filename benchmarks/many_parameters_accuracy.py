"""Errors beyond two parameters, and how often the stated ones cover.

Run ``python -m benchmarks.many_parameters_accuracy [SEEDS]``. Each seed gives new data.
"""

import sys
import time

import numpy as np

import bvmlib as bvm
from tests.joint import closed_forms

FAMILIES = {
    "Normal regression, n = 40": (closed_forms.normal_regression, 40),
    "Normal regression, n = 300": (closed_forms.normal_regression, 300),
    "The same, n = 100, one point at a time": (
        lambda *how: closed_forms.one_point_at_a_time(closed_forms.normal_regression(*how)),
        100,
    ),
    "Independent rates, counts near 8": (closed_forms.independent_rates, 8),
    "Dirichlet, counts near 25": (closed_forms.dirichlet, 25),
    "Logistic, groups of 60": (closed_forms.group_log_odds, 60),
}


def main(seeds: int) -> None:
    print("| Model | d | Largest error | Within 2 standard errors | Within 4 | CPU seconds |")
    print("|---|---|---|---|---|---|")
    for name, (family, size) in FAMILIES.items():
        for d in (3, 5, 10):
            found, start = [], time.process_time()
            for seed in range(seeds):
                case = family(size, d, seed)
                found.append(closed_forms.errors(bvm.joint_posterior(**case.arguments), case))
            seconds = (time.process_time() - start) / seeds
            errors, stated = abs(np.hstack(found))
            shares = " | ".join(f"{(errors < k * stated).mean():.1%}" for k in (2, 4))
            print(f"| {name} | {d} | {errors.max():.4f} | {shares} | {seconds:.2f} |", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 20)
