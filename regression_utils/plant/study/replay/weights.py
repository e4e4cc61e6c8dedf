"""How much each model counts in the blend, from its errors so far."""

import numpy as np
import pandas as pd

#: Errors are remembered for about this many independent results.
_MEMORY = 120
#: At 1 the weights would be Bayes's rule, which trusts its likelihood too much.
_TRUST = 0.7
#: No row counts for more than this many usual ones.
_MOST_PER_ROW = 16
#: Even an upset must not bring back the models that are hopeless.
_LEAST_EVENNESS = 0.05
#: What each kind of model starts with.
_SHARES = np.array([0.3, 0.5, 0.2])


class Weights:
    """Exponential weights on the models' squared errors.

    Parameters
    ----------
    errors : ndarray
        Results × models, in time order.
    counts : ndarray of bool
        Which results count.
    kinds : ndarray of int
        For each model: 0 without inputs, 1 with, and 2 for a simple rule.
    overlap : float
        How many neighboring errors are much alike.
    """

    def __init__(
        self,
        errors: np.ndarray,
        counts: np.ndarray,
        kinds: np.ndarray,
        overlap: float,
    ) -> None:
        forgetting = 1 / (_MEMORY * overlap)
        losses = np.where(counts[:, None], errors**2, 0)
        # The first errors were made with little to learn from, and say little.
        losses *= np.minimum(np.arange(1, len(errors) + 1) / _MEMORY, 1)[:, None]
        size = losses.mean(axis=1)
        usual = pd.Series(size).ewm(alpha=forgetting).mean().shift().to_numpy()
        with np.errstate(divide="ignore", invalid="ignore"):
            losses *= np.fmin(_MOST_PER_ROW * usual / size, 1)[:, None]
            size = losses.mean(axis=1)
            columns = np.column_stack([losses, size, size**2])
            recent = pd.DataFrame(columns).ewm(alpha=forgetting).mean().to_numpy()
            # An upset's few large errors are little evidence. Normal errors give 1.
            evenness = np.fmin(3 * recent[:, -2] ** 2 / recent[:, -1], 1)
        remembered = 1 - (1 - forgetting) ** np.arange(1, len(errors) + 1)
        evidence = (
            _TRUST
            / 2
            * _MEMORY
            * remembered
            * np.maximum(evenness**2, _LEAST_EVENNESS / overlap)
        )
        # The floor keeps rounding error from choosing among exact models.
        floor = 1e-18 * recent[:, [-2]] + 1e-300
        merits = -evidence[:, None] * np.log(recent[:, :-2] + floor)
        prior = np.log(_SHARES[kinds] / np.bincount(kinds)[kinds])
        merits = np.vstack([prior, prior + merits])
        self._merits = (merits - merits.max(axis=1, keepdims=True)).astype(np.float32)

    def after(self, known: np.ndarray, among: np.ndarray | slice) -> np.ndarray:
        """Return rows × models, given the number of errors that each row knows."""
        merits = self._merits[known][:, among].astype(float)
        weights = np.exp(np.maximum(merits - merits.max(axis=1, keepdims=True), -200))
        return weights / weights.sum(axis=1, keepdims=True)
