"""The playground: draw a prior, and see the posterior at once. docs/explorers.md describes it."""
