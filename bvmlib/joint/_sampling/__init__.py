"""Integrals over three or more parameters, by importance sampling from the normal limit.

`importance` runs the rounds. `search` finds a mode, `tails` and `other_modes` look out from it,
and `safeguards` refuses what a sample would get wrong. `proposal` draws points, `sample` weights
them, and `density` takes the averages. `control` and `surrogate` save evaluations.
"""
