"""Short published data sets, each with its source. None of them is in time order."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from bvmlib.models.inputs import Seed, as_generator
from bvmlib.results import Result


@dataclass(frozen=True, repr=False, eq=False)
class Dataset(Result):
    """A frequency table: ``values[k]`` was observed ``counts[k]`` times.

    Attributes
    ----------
    source
        Where the data were published.
    values, counts
        Pass them on as ``bvm.posterior(model, prior, data.values, counts=data.counts)``.

    Examples
    --------
    >>> data = horse_kicks()
    >>> data.values.tolist(), data.counts.tolist()
    ([0, 1, 2, 3, 4], [109, 65, 22, 3, 1])
    """

    source: str
    values: NDArray[np.int64]
    counts: NDArray[np.int64]

    @property
    def n(self) -> int:
        """The number of observations."""
        return int(self.counts.sum())

    def expand(self) -> NDArray[np.int64]:
        """All n observations, in the order of the table.

        Returns
        -------
        numpy.ndarray
            Each value, repeated as often as it was observed.

        Examples
        --------
        >>> float(horse_kicks().expand().mean())
        0.61
        """
        # On WebAssembly, numpy repeats only by 32-bit integers.
        return self.values.repeat(self.counts.astype(np.intp))

    def shuffled(self, rng: Seed) -> NDArray[np.int64]:
        """All n observations in a random order, to stand in for the order of arrival.

        Parameters
        ----------
        rng
            A seed or a numpy Generator.

        Returns
        -------
        numpy.ndarray
            A permutation of `expand()`.

        Raises
        ------
        ValueError
            If `rng` is neither.

        Examples
        --------
        >>> len(horse_kicks().shuffled(rng=1))
        200
        """
        return as_generator(rng).permutation(self.expand())


@dataclass(frozen=True, repr=False, eq=False)
class Bioassay(Result):
    """For each dose, the number of animals that got it and the number that died.

    Attributes
    ----------
    source
        Where the data were published.
    log_dose, animals, deaths
        One entry for each dose.

    Examples
    --------
    >>> bioassay().animals.tolist()
    [5, 5, 5, 5]
    """

    source: str
    log_dose: NDArray[np.float64]
    animals: NDArray[np.int64]
    deaths: NDArray[np.int64]


def _whole(numbers: Iterable[int]) -> NDArray[np.int64]:
    """In a browser numpy's own choice has 32 bits, where the square of a count may overflow."""
    return np.fromiter(numbers, np.int64)


@dataclass(frozen=True, repr=False, eq=False)
class Cohort(Result):
    """Deaths and the time at risk, for each combination of an age group and smoking.

    Attributes
    ----------
    source
        Where the data were published.
    age
        The age group, from 1 (35 to 44 years) to 5 (75 to 84 years).
    smoker
        1 for smokers, and 0 for the others.
    deaths, person_years
        The number of deaths, and the years for which all members were followed together.

    Examples
    --------
    >>> british_doctors().age.tolist()
    [1, 2, 3, 4, 5, 1, 2, 3, 4, 5]
    """

    source: str
    age: NDArray[np.intp]
    smoker: NDArray[np.intp]
    deaths: NDArray[np.intp]
    person_years: NDArray[np.intp]


def _tally(source: str, counts: Sequence[int]) -> Dataset:
    return Dataset(source, _whole(range(len(counts))), _whole(counts))


def _measurements(source: str, values: Sequence[int]) -> Dataset:
    return Dataset(source, _whole(values), _whole([1] * len(values)))


def horse_kicks() -> Dataset:
    """Deaths by horse kick in the Prussian army, for each of 200 corps-years.

    Returns
    -------
    Dataset
        The corps-years with 0 to 4 deaths.

    Examples
    --------
    >>> horse_kicks().n
    200
    """
    return _tally("Bortkiewicz (1898)", [109, 65, 22, 3, 1])


def alpha_particles() -> Dataset:
    """Alpha particles counted in each of 2608 intervals of equal length.

    Returns
    -------
    Dataset
        The intervals with 0 to 14 particles.

    Examples
    --------
    >>> alpha_particles().n
    2608
    """
    counts = [57, 203, 383, 525, 532, 408, 273, 139, 45, 27, 10, 4, 0, 1, 1]
    return _tally("Rutherford and Geiger (1910)", counts)


def placenta_previa() -> Dataset:
    """Boys (0) and girls (1) among 980 births with placenta previa.

    Returns
    -------
    Dataset
        The numbers of boys and girls.

    Examples
    --------
    >>> placenta_previa().counts.tolist()
    [543, 437]
    """
    return _tally("Gelman et al. (2013)", [543, 437])


def paris_births() -> Dataset:
    """Boys (0) and girls (1) born in Paris from 1745 to 1770.

    Returns
    -------
    Dataset
        The numbers of boys and girls.

    Examples
    --------
    >>> paris_births().n
    493472
    """
    return _tally("Laplace", [251_527, 241_945])


def saxon_families() -> Dataset:
    """The number of boys in each of 6115 Saxon families with twelve children.

    Returns
    -------
    Dataset
        The families with 0 to 12 boys.

    Examples
    --------
    >>> saxon_families().n
    6115
    """
    counts = [3, 24, 104, 286, 670, 1033, 1343, 1112, 829, 478, 181, 45, 7]
    return _tally("Geissler", counts)


def genetic_linkage() -> Dataset:
    """197 animals in classes 0 to 3, with probabilities (2 + θ, 1 - θ, 1 - θ, θ) / 4.

    Returns
    -------
    Dataset
        The animals in each class.

    Examples
    --------
    >>> genetic_linkage().counts.tolist()
    [125, 18, 20, 34]
    """
    return _tally("Rao (1973)", [125, 18, 20, 34])


def air_conditioning() -> Dataset:
    """Hours between twelve failures of the air conditioning in one aircraft.

    Returns
    -------
    Dataset
        The intervals from short to long, each with count 1.

    Examples
    --------
    >>> int(air_conditioning().expand().sum())
    1297
    """
    return _measurements("Proschan (1963)", [3, 5, 7, 18, 43, 85, 91, 98, 100, 130, 230, 487])


def darwin_maize() -> Dataset:
    """Height differences in fifteen pairs of maize plants, in eighths of an inch.

    Returns
    -------
    Dataset
        The differences, each with count 1.

    Examples
    --------
    >>> int(darwin_maize().expand().sum())
    314
    """
    differences = [49, -67, 8, 16, 6, 23, 28, 41, 14, 29, 56, 24, 75, 60, -48]
    return _measurements("Darwin, in Fisher (1935)", differences)


def bioassay() -> Bioassay:
    """Deaths among five animals at each of four doses.

    Returns
    -------
    Bioassay
        The doses from low to high.

    Examples
    --------
    >>> bioassay().deaths.tolist()
    [0, 1, 3, 5]
    """
    log_dose = np.array([-0.86, -0.30, -0.05, 0.73])
    return Bioassay("Racine et al. (1986)", log_dose, _whole([5] * 4), _whole([0, 1, 3, 5]))


def british_doctors() -> Cohort:
    """Deaths from coronary disease among British doctors, by age and smoking.

    Returns
    -------
    Cohort
        Ten cells: the smokers from young to old, and then the others.

    Examples
    --------
    >>> int(british_doctors().deaths.sum())
    731
    """
    deaths = [32, 104, 206, 186, 102, 2, 12, 28, 28, 31]
    years = [52_407, 43_248, 28_612, 12_663, 5317, 18_790, 10_673, 5710, 2585, 1462]
    age, smoker = [1, 2, 3, 4, 5] * 2, [1] * 5 + [0] * 5
    return Cohort("Doll and Hill (1966)", *map(_whole, (age, smoker, deaths, years)))
