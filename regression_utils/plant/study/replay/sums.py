"""Many small regressions at once, from stacked sums of products."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

#: A column with less of its variance left than this repeats those before it.
SPENT = 1e-6


class Fit(NamedTuple):
    """One model for each training set. It passes through that set's means."""

    columns: np.ndarray
    slopes: np.ndarray
    variance: np.ndarray


class Sums:
    """Weighted sums of products about the mean, for a stack of training sets.

    Parameters
    ----------
    products : ndarray
        Sets × columns × columns, about any origin. The last column is all ones.
    counts : ndarray
        The effective number of rows in each set.
    """

    def __init__(self, products: np.ndarray, counts: np.ndarray) -> None:
        self._products, self.counts = products, counts
        self._sets, total = np.arange(len(products))[:, None], products[:, -1, -1:]
        self.means = products[:, -1] / total
        squares = np.einsum("sii->si", products) / total
        variances = squares - self.means**2
        varies = variances > 1e-11 * squares
        self._spreads = np.sqrt(np.where(varies, variances, 0))
        self._inverse = varies / np.where(varies, self._spreads, 1)
        # A correlation is products × unit × unit − offset × offset; a constant's is 0.
        self._unit = self._inverse / np.sqrt(total)
        self._offset = self.means * self._inverse

    def ridge(
        self, columns: np.ndarray, response: int, penalties: list[np.ndarray]
    ) -> Iterator[Fit]:
        """Fit ridge once for each set of penalties, on as many columns as it has.

        A penalty of k halves a lone column's slope when there are k rows. Columns and
        penalties may differ by set.
        """
        sets, width = self._sets, self.means.shape[1]
        both = np.insert(columns, 0, response, axis=-1)
        cells = both[..., :, None] * width + both[..., None, :]
        flat = self._products.reshape(len(sets), -1)
        block = flat.take(cells, 1) if both.ndim == 1 else flat[sets[:, None], cells]
        unit, offset = self._unit[sets, both], self._offset[sets, both]
        block *= unit[:, :, None] * unit[:, None]
        block -= offset[:, :, None] * offset[:, None]
        spread = self._spreads[:, [response]]
        for penalty in penalties:
            own = slice(1, 1 + penalty.shape[-1])
            system, toward = block[:, own, own].copy(), block[:, own, 0]
            added = penalty / self.counts[:, None] + 1e-9
            np.einsum("sii->si", system)[:] += added
            weights = np.linalg.solve(system, toward[:, :, None])[:, :, 0]
            explained = np.sum(weights * (toward + added * weights), axis=1)
            yield Fit(
                np.broadcast_to(both[..., own], weights.shape),
                weights * self._inverse[sets, both[..., own]] * spread,
                spread[:, 0] ** 2 * np.maximum(1 - explained, 0),
            )

    def forward(
        self,
        given: np.ndarray,
        candidates: np.ndarray,
        costs: np.ndarray,
        response: int,
        steps: int,
        least: float = SPENT,
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Add to the ``given`` columns, one at a time, the candidate that gains most.

        A gain is a squared t statistic, less the candidate's cost; it is 0 for a
        candidate with under ``least`` of its variance left. Returns sets ×
        steps of the places among the candidates, of their squared t statistics, and
        of the share of their variance that the earlier columns had left.
        """
        columns = np.r_[given, candidates, response]
        sets, first = self._sets[:, 0], len(given)
        unit, offset = self._unit[:, columns], self._offset[:, columns]

        def correlations(place: np.ndarray) -> np.ndarray:
            row = self._products[sets, columns[place]].take(columns, axis=1) * unit
            return row * unit[sets, place, None] - offset * offset[sets, place, None]

        left, toward = (unit > 0).astype(float), correlations(np.full(len(sets), -1))
        factors = np.empty((len(sets), first + steps, len(columns)))
        found = np.zeros((3, len(sets), steps))
        for step in range(first + steps):
            place = np.full(len(sets), step)
            if step >= first:
                spent = left[:, first:-1] < least
                gains = toward[:, first:-1] ** 2 / (left[:, first:-1] + spent)
                remaining = np.maximum(left[:, -1:], 1e-12)
                squared_t = gains / np.maximum(remaining - gains, 1e-6 * remaining)
                squared_t *= np.maximum(self.counts[:, None] - step - 2, 0)
                # Rounding must not choose between twins.
                merit = (squared_t - costs).astype(np.float32)
                merit[spent] = -np.inf
                place = first + (best := merit.argmax(axis=1))
                gain = squared_t[sets, best] * ~spent[sets, best]
                found[:, :, step - first] = best, gain, left[sets, place]
            row = correlations(place)
            row -= (factors[sets, None, :step, place] @ factors[:, :step])[:, 0]
            pivot = left[sets, place, None]
            row *= (pivot >= SPENT) / np.sqrt(np.maximum(pivot, SPENT))
            factors[:, step] = row
            left -= row**2
            toward -= row * row[:, -1:]
        return found[0].astype(int), found[1], found[2]
