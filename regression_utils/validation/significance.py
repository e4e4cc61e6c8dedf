"""Whether one method's errors are smaller than another's, in a time series."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import fft, special


class LossTest(NamedTuple):
    """The mean fall in squared error, its standard error and a one-sided p-value."""

    gain: float
    standard_error: float
    degrees_of_freedom: int
    p_value: float

    def margin(self, level: float) -> float:
        """Return half the width of the two-sided interval at this level."""
        multiple = special.stdtrit(self.degrees_of_freedom, (1 + level) / 2)
        return float(multiple * self.standard_error)


def loss_test(errors: ArrayLike, rival_errors: ArrayLike) -> LossTest:
    """Test whether ``errors`` have a smaller mean square than ``rival_errors``.

    This is the Diebold-Mariano test on d = rival² − own², row by row in time order.
    Neighboring rows are not independent, so the variance of the mean of d comes
    from its ν slowest cosine waves, and the statistic is referred to Student's t
    with ν degrees of freedom. For n rows, ν is 0.4·n^(2/3), or an eighth of the
    effective number of rows n(1 − ρ)/(1 + ρ) if that is less, and at least 3;
    ρ is the autocorrelation of d at one row.

    Examples
    --------
    >>> import numpy as np
    >>> from regression_utils.validation.significance import loss_test
    >>> noise = np.random.default_rng(0).normal(size=(2, 500))
    >>> loss_test(noise[0], 1.5 * noise[1]).p_value < 0.01
    True
    >>> loss_test(noise[0], noise[0]).p_value
    1.0
    """
    own, rival = np.asarray(errors, float), np.asarray(rival_errors, float)
    if own.shape != rival.shape or own.ndim != 1 or len(own) < 4:
        raise ValueError("The test needs two series of errors on the same 4+ rows.")
    gains = rival**2 - own**2
    if not np.isfinite(gains).all():
        raise ValueError("The errors must be finite: leave out the untested rows.")
    return mean_test(gains)


def mean_test(values: np.ndarray) -> LossTest:
    """Test whether an autocorrelated series has a mean above zero, in the same way."""
    count, mean = len(values), float(values.mean())
    centered = values - mean
    if not centered.any():
        return LossTest(mean, 0.0, count - 1, float(mean <= 0))
    memory = max(centered[1:] @ centered[:-1] / (centered @ centered), 0.0)
    effective = count * (1 - memory) / (1 + memory)
    waves = max(3, int(min(0.4 * count ** (2 / 3), effective / 8)))
    amplitudes = fft.dct(centered, norm="ortho")[1 : waves + 1]
    error = max(float(np.sqrt(np.mean(amplitudes**2) / count)), 1e-150)
    return LossTest(mean, error, waves, float(special.stdtr(waves, -mean / error)))
