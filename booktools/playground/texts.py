"""What the playground says, by name. Its scripts fill in the fields."""

from bvmlib.messages import N_

LABELS = {
    "playground": N_("Playground"),
    "share": N_("Copy a link to this"),
    "link": N_("Link"),
    "sample": N_("New sample"),
    "own": N_("Paste your data"),
    "data": N_("Your data"),
    "draw": N_("Draw a prior"),
    "invitation": N_("Draw here"),
    "truth": N_("True value θ₀"),
    "challenges": N_("Challenges"),
    "model": N_("Model"),
    "mark": N_("Decimal mark"),
    "prior": N_("Prior"),
    "centre": N_("Centre"),
    "width": N_("Width"),
    "size": N_("Sample size"),
    "keys": N_(
        "← → move the pen. ↑ ↓ raise and lower the prior. Shift with ← → draws a level line."
    ),
}

REMARKS = {
    "data": N_("Data:"),
    "pen": N_("height {height}% at θ = {theta}"),
    "noPrior": N_("A prior that is zero everywhere gives no posterior. Draw it higher somewhere."),
    "noLimit": N_("The estimate is on the boundary: there is no normal limit or Wald interval."),
    "noWald": N_("The estimate is on the boundary: there is no Wald interval."),
    "cutOff": N_("The prior is zero beyond the axis, and that cuts the posterior off."),
    "damaged": N_(
        "Part of this link could not be read, so the setting may differ from the one sent."
    ),
    "copied": N_("The link is copied."),
    "copyYourself": N_("Copy the link from the box."),
    "linkWithoutData": N_("It holds the model and the prior's shape, but not your data."),
    "linkToFile": N_("It leads to a file on this computer. To share it, use the published site."),
}

OWN_DATA = {
    "paste": N_("Paste a column from a spreadsheet, or type numbers. They stay in your browser."),
    "read": N_("Numbers read: {count}."),
    "heading": N_("“{value}” is taken as a heading."),
    "spread": N_("Their standard deviation is {spread}; the model takes σ = {sigma} as known."),
    "stretched": N_("To fit your data, the axis and the prior now run from {lower} to {upper}."),
    "unreadable": N_("“{value}” on line {line} is not a number."),
    "ambiguous": N_("“{value}” on line {line} can be read in two ways. Choose the decimal mark."),
    "several": N_("“{value}” may be one number or several. Put each number on a line of its own."),
    "columns": N_("Line {line} has more than one column: “{value}”. Paste a single column."),
    "extreme": N_("“{value}” on line {line} is too large or too small. Choose another unit."),
    "many": N_("That is too much: the playground takes at most {most} numbers."),
    "sigma": N_("σ must be a positive number on the scale of your data, and “{value}” is not."),
    "bernoulli": N_("“{value}” on line {line} does not fit the Bernoulli model: it takes 0 and 1."),
    "poisson": N_("“{value}” on line {line} does not fit the Poisson model: it takes 0, 1, 2, …"),
    "exponential": N_("“{value}” on line {line} is negative, which no exponential observation is."),
}

# The title and the task. challenges.js judges by the same numbers.
CHALLENGES = {
    "slow": (
        N_("Hold out"),
        N_(
            "Keep the total variation above 0.5 for as long as you can, from n = 10 on, with a "
            "prior that is positive at θ₀. Can you reach n = 1000?"
        ),
    ),
    "never": (
        N_("Never wash out"),
        N_("Find a prior that no amount of data washes out. Then take n to 10,000."),
    ),
    "humps": (
        N_("Two humps"),
        N_(
            "Give the posterior two humps at n = 25 or more, with a deep dip between them and "
            "at least a fifth of the mass in each."
        ),
    ),
}

VERDICTS = {
    "solved": N_("Challenge solved: {title}"),
    "grow": N_("So far so good. Let n grow."),
    "needsTruth": N_("This needs a simulated sample."),
    "needsPrior": N_("First draw a prior."),
    "needsMargin": N_("Move θ₀ away from the end of the axis."),
    "slowZero": N_("Your prior is zero at θ₀."),
    "slowFallen": N_("At n = {n} it is below 0.5."),
    "slowSolved": N_("You held out until n = {n}. Yet the data must win in the end."),
    "neverPositive": N_("This prior will wash out."),
    "neverSlow": N_("Stubborn, but more data would still wash it out."),
    "neverSolved": N_("Zero at θ₀: the theorem does not apply."),
    "humpsOne": N_("No two clear humps yet."),
    "humpsEarly": N_("Two humps. Now keep them at n = 25."),
    "humpsSolved": N_("Two humps at n = {n}. Do they last?"),
}
