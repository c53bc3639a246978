"""The result of `compare_draws`, and how it shows."""

from dataclasses import dataclass
from html import escape

from bvmlib.messages import N_, translate
from bvmlib.results import Result, supported_digits

# What Vehtari and others (2021) ask of a run.
ADVISED_EFFECTIVE, ADVISED_R_HAT = 400, 1.01


@dataclass(frozen=True, repr=False)
class DrawsComparison(Result):
    """What `compare_draws` found.

    Attributes
    ----------
    distance
        The difference between `share` and `probability`. Up to noise, it is a lower bound on the
        total variation between the reference and the distribution that was sampled.
    noise_floor
        How large that difference may be if the draws do follow the reference.
    differs
        Whether `distance` exceeds `noise_floor`. For a correct sampler the chance is at most 5%.
    where, share, probability
        The set with that difference in words, the share of the draws in it, and its probability
        under the reference.
    chains, draws
        How the input was read: the number of chains, and of draws in each.
    effective_draws, r_hat
        The effective sample size and R-hat, each of the parameter for which it is worst.

    Examples
    --------
    >>> import numpy as np
    >>> import bvmlib as bvm
    >>> draws = np.random.default_rng(1).normal(0, 2, size=(4, 1000))
    >>> report = bvm.compare_draws(draws, bvm.Normal(0, 1))
    >>> report.differs, round(report.share, 1), round(report.probability, 1)
    (True, 0.5, 0.8)
    """

    caption = N_("Draws against a reference")

    distance: float
    noise_floor: float
    differs: bool
    where: str
    share: float
    probability: float
    chains: int
    draws: int
    effective_draws: float
    r_hat: float

    @property
    def sentences(self) -> tuple[str, ...]:
        """The report in words."""
        if self.differs:
            said = [
                translate(
                    "The draws differ from the reference, most in how often {where}: {share} of "
                    "the time, where the reference gives {probability}.",
                    where=self.where,
                    share=self._rounded(self.share),
                    probability=self._rounded(self.probability),
                ),
                translate(
                    "The sampler is wrong or has not converged or, if the reference is a normal "
                    "limit, the posterior is not yet normal."
                ),
            ]
        else:
            said = [
                translate(
                    "No difference stands out from the noise. One of about {floor} or less would "
                    "go unseen.",
                    floor=self._rounded(self.noise_floor),
                )
            ]
        if self.effective_draws < ADVISED_EFFECTIVE or self.r_hat > ADVISED_R_HAT:
            said.append(
                translate(
                    "The run is short, so this check is coarse. Aim for {size} effective draws "
                    "and an R-hat below {r_hat}.",
                    size=ADVISED_EFFECTIVE,
                    r_hat=ADVISED_R_HAT,
                )
            )
        return tuple(said)

    def _rounded(self, value: float) -> str:
        # The last place is worth a twentieth to a half of the floor: about one standard error.
        return supported_digits(value, self.noise_floor / 40)

    def _summary(self) -> dict[str, object]:
        return {
            translate("distance"): self._rounded(self.distance),
            translate("noise floor"): self._rounded(self.noise_floor),
            translate("chains × draws"): f"{self.chains} × {self.draws}",
            translate("effective draws"): f"{float(f'{self.effective_draws:.2g}'):.0f}",
            "R-hat": f"{self.r_hat:.3f}",
        }

    def __repr__(self) -> str:
        rows = [f"{name}: {text}" for name, text in self._summary().items()]
        return "\n".join([*rows, *self.sentences])

    def _repr_html_(self) -> str:
        words = escape(" ".join(self.sentences))
        return f'{super()._repr_html_()}<p style="margin-top: 1em">{words}</p>'
