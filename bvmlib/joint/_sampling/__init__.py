"""Integrals over three or more parameters, by importance sampling from the normal limit.

In the order of their use: `search` finds the mode and makes sure that it is the only one, `tails`
looks outwards from it, `proposal` draws points around it, `importance` weights them until the
errors are small, and `density` takes the averages.
"""
