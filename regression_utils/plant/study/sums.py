"""Many small regressions at once, from stacked sums of products."""

import numpy as np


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
        self._products, self._total = products, products[:, -1, -1]
        self.counts, self._sets = counts, np.arange(len(products))[:, None]
        self.means = products[:, -1] / self._total[:, None]
        squares = np.einsum("sii->si", products) / self._total[:, None]
        variances = squares - self.means**2
        varies = variances > 1e-11 * squares
        self.spreads = np.sqrt(np.where(varies, variances, 0))
        self._inverse = np.where(varies, 1 / np.where(varies, self.spreads, 1), 0)

    def correlations(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        """Return sets × left × right. Positions may differ by set; constants give 0."""
        sets = self._sets[:, :, None]
        left, right = left[..., :, None], right[..., None, :]
        moments = self._products[sets, left, right] / self._total[:, None, None]
        moments -= self.means[sets, left] * self.means[sets, right]
        return moments * self._inverse[sets, left] * self._inverse[sets, right]

    def ridge(
        self, columns: np.ndarray, response: int, penalties: list[np.ndarray]
    ) -> list[tuple[np.ndarray, np.ndarray]]:
        """Fit ridge once for each set of penalties, given by column and in rows.

        A penalty of k halves a lone column's slope when there are k rows. Returns
        each fit's slopes on all columns, the last being the intercept, and its
        residual variance.
        """
        columns = np.broadcast_to(columns, (len(self.counts), columns.shape[-1]))
        both = np.column_stack([columns, np.full(len(columns), response)])
        block = self.correlations(both, both)
        among, toward = block[:, :-1, :-1], block[:, :-1, -1:]
        spread, diagonal = self.spreads[:, [response]], np.arange(columns.shape[1])
        fits = []
        for penalty in penalties:
            system = among.copy()
            system[:, diagonal, diagonal] += penalty / self.counts[:, None] + 1e-9
            weights = np.linalg.solve(system, toward)
            explained = np.sum(weights * (2 * toward - among @ weights), axis=(1, 2))
            scaled = weights[:, :, 0] * self._inverse[self._sets, columns] * spread
            slopes = np.zeros_like(self.means)
            np.add.at(slopes, (self._sets, columns), scaled)
            slopes[:, -1] = self.means[:, response] - np.sum(slopes * self.means, 1)
            fits.append((slopes, spread[:, 0] ** 2 * np.maximum(1 - explained, 0)))
        return fits

    def forward(
        self,
        given: np.ndarray,
        candidates: np.ndarray,
        costs: np.ndarray,
        response: int,
        steps: int,
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Add to the ``given`` columns, one at a time, the candidate that gains most.

        A gain is a squared t statistic, less the candidate's cost. Returns sets ×
        steps of the places among the candidates, of their squared t statistics, and
        of the share of their variance that the earlier columns had left.
        """
        columns = np.r_[given, candidates, response]
        sets, first = self._sets[:, 0], len(given)
        left = (self._inverse[:, columns] > 0).astype(float)
        toward = self.correlations(np.array([response]), columns)[:, 0]
        factors = np.zeros((len(sets), first + steps, len(columns)))
        found = np.zeros((3, len(sets), steps))
        for step in range(first + steps):
            place = np.full(len(sets), step)
            if step >= first:
                usable = left[:, first:-1] > 1e-6
                gains = toward[:, first:-1] ** 2 / np.maximum(left[:, first:-1], 1e-6)
                remaining = np.maximum(left[:, -1:], 1e-12)
                after = np.maximum(remaining - gains, 1e-6 * remaining)
                freedom = np.maximum(self.counts[:, None] - step - 2, 0)
                squared_t = np.where(usable, freedom * gains / after, 0)
                # Rounding must not choose between twins.
                merit = np.where(
                    usable, (squared_t - costs).astype(np.float32), -np.inf
                )
                best = merit.argmax(axis=1)
                place = first + best
                found[:, :, step - first] = (
                    best,
                    squared_t[sets, best],
                    left[sets, place],
                )
            row = self.correlations(columns[place, None], columns)[:, 0]
            row -= np.einsum(
                "sk,skc->sc", factors[sets, :step, place], factors[:, :step]
            )
            pivot = left[sets, place, None]
            row *= (pivot > 1e-6) / np.sqrt(np.maximum(pivot, 1e-6))
            factors[:, step] = row
            left -= row**2
            toward -= row * row[:, -1:]
        return found[0].astype(int), found[1], found[2]
