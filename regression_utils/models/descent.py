"""Linear and logistic regression by gradient descent."""

import warnings
from itertools import compress
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets

from regression_utils.linalg.arrays import FloatArray
from regression_utils.linalg.input_checks import quote_names
from regression_utils.linalg.threads import one_thread
from regression_utils.models.base import (
    LinearRegressor,
    column_names,
    linear_scores,
    validate_new_rows,
)
from regression_utils.models.descent_base import DivergenceError, GradientDescent
from regression_utils.models.descent_losses import (
    LogisticLoss,
    SoftmaxLoss,
    SquaredLoss,
)
from regression_utils.models.separation import (
    SeparationWarning,
    is_separated,
    separating_columns,
)

__all__ = [
    "DivergenceError",
    "GradientDescentClassifier",
    "GradientDescentRegressor",
    "SeparationWarning",
]


class GradientDescentRegressor(LinearRegressor, GradientDescent):
    """Linear regression by batch, mini-batch or stochastic gradient descent.

    Minimizes ``SSE/(2n) + α·(r·‖w‖₁ + (1 − r)/2·‖w‖²)``, where ``w`` holds the
    coefficients of the standardized inputs and the intercept is not penalized.
    α and r mean the same as in ``PenalizedCV``.

    Parameters
    ----------
    method : {"batch", "minibatch", "stochastic"}, default="batch"
        Each step uses all rows, ``batch_size`` rows, or one row.
    schedule : str, default="auto"
        How the step is chosen. The last three need ``method="batch"``.

        - ``"auto"``: constant if ``learning_rate`` is given. Otherwise accelerated
          for batch descent, and adaptive for the other methods.
        - ``"constant"``: the learning rate.
        - ``"decay"``: the learning rate over ``1 + decay·(epochs done)``.
        - ``"adaptive"``: halved after an epoch that fails to lower the objective;
          otherwise raised by half, up to the learning rate.
        - ``"accelerated"``: the learning rate, with Nesterov's momentum.
        - ``"line_search"``: exact for squared error without an ℓ₁ penalty;
          otherwise backtracking.
        - ``"tenfold"``: starts at the learning rate in each epoch, and grows
          tenfold while the objective falls.
    learning_rate : float, optional
        Multiplies the gradient of the objective, averaged over the step's rows. By
        default, a stable rate is computed from the data.
    decay : float, default=0.1
        For ``schedule="decay"``.
    batch_size : int, default=32
        For ``method="minibatch"``.
    alpha : float, default=0
        Strength α of the penalty.
    l1_ratio : float, default=0
        The mix r: 0 is ridge and 1 is lasso. The ℓ₁ part is applied by soft
        thresholding, so it gives exact zeros. A mini-batch or stochastic epoch holds
        each sign fixed and ends with one such step on all rows. Its looser ``tol``
        can leave small coefficients, so select inputs with batch descent.
    standardize : bool, default=True
        Descend on inputs scaled to mean 0 and standard deviation 1 over the training
        rows, starting from the mean of ``y``. If False, descend on the raw inputs
        from zero, and penalize the raw coefficients.
    max_epochs : int, optional
        Most passes over the rows: by default 10,000 for batch descent, else 1,000.
    tol : float, "auto" or None, default="auto"
        Stop once the objective is estimated, from its gradient and curvature, to be
        within this fraction of its minimum. ``"auto"`` is 1e-10 for batch descent,
        else 1e-3. None runs all the epochs, without a warning.
    early_stopping : bool, default=False
        Keep the coefficients of the epoch with the lowest validation loss.
    validation_fraction : float, default=0.2
        Early stopping holds out this share of the rows, taken from the end so as to
        respect time order, unless ``fit`` is given ``X_val`` and ``y_val``.
    patience : int or None, default=10
        Early stopping ends after this many epochs without a new lowest validation
        loss. None waits to the end.
    shuffle : bool, default=True
        Visit the training rows in a new random order in each epoch.
    random_state : int, RandomState or None, default=0
        Seed of the shuffling.

    Attributes
    ----------
    coef_ : ndarray of shape (n_inputs,)
        In the units of ``X`` and ``y``.
    intercept_ : float
        The prediction where every input is 0.
    history_ : DataFrame
        One row for each epoch, where epoch 0 is the start. ``training_loss`` and
        ``validation_loss`` are SSE/(2n), which is half the mean squared error.
        ``objective`` adds the penalty, and ``step`` is the rate that was used.
    coef_path_ : ndarray of shape (epochs + 1, n_inputs)
        ``coef_`` at each epoch.
    intercept_path_ : ndarray of shape (epochs + 1,)
        ``intercept_`` at each epoch.
    n_epochs_ : int
        Number of epochs run.
    best_epoch_ : int
        The epoch that ``coef_`` comes from: the last, unless stopping early.
    stop_reason_ : {"converged", "early_stopping", "max_epochs"}
        Why the descent ended.
    n_features_in_ : int
        Number of inputs.
    feature_names_in_ : ndarray of str
        Present when ``X`` is a DataFrame with named columns.

    Raises
    ------
    DivergenceError
        If the learning rate is too large. The message gives a stable one.

    Warns
    -----
    ConvergenceWarning
        If the epochs run out before ``tol`` is met.

    Examples
    --------
    >>> from regression_utils import GradientDescentRegressor
    >>> mlss = [[6000], [8000], [9000], [12000]]
    >>> model = GradientDescentRegressor().fit(mlss, [62, 66, 68, 74])
    >>> print(f"{model.intercept_:.1f} {model.coef_[0]:.4f} {model.stop_reason_}")
    50.0 0.0020 converged
    """

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        *,
        X_val: ArrayLike | None = None,
        y_val: ArrayLike | None = None,
        coef_init: ArrayLike | None = None,
        intercept_init: ArrayLike | None = None,
    ) -> Self:
        """Run the descent.

        Parameters
        ----------
        X : array-like of shape (n_rows, n_inputs)
        y : array-like of shape (n_rows,)
        X_val : array-like of shape (n_validation_rows, n_inputs), optional
            Rows whose loss is recorded in ``history_`` and used by early stopping.
        y_val : array-like of shape (n_validation_rows,), optional
            The target in those rows.
        coef_init : array-like of shape (n_inputs,), optional
            The starting coefficients, in the units of ``X`` and ``y``.
        intercept_init : float, optional
            The starting intercept.

        Returns
        -------
        self
        """
        (inputs, target), held_out = self._split_rows(X, y, X_val, y_val)
        with one_thread(inputs.size):
            self._descend(
                SquaredLoss(),
                (inputs, target[:, None]),
                held_out and (held_out[0], held_out[1][:, None]),
                coef_init,
                intercept_init,
                regression=True,
            )
        return self


class GradientDescentClassifier(ClassifierMixin, GradientDescent):
    """Logistic regression, or softmax for several classes, by gradient descent.

    Minimizes ``mean log loss + α·(r·‖w‖₁ + (1 − r)/2·‖w‖²)``, where ``w`` holds the
    coefficients of the standardized inputs and the intercepts are not penalized.
    There is no penalty by default. On standardized inputs, scikit-learn's
    ``LogisticRegression`` has ``C = 1/(n·α)``.

    The parameters, and the attributes that describe the run, are those of
    ``GradientDescentRegressor``. The descent starts from equal probabilities, and
    the losses in ``history_`` are mean log losses. Unless ``learning_rate`` is given,
    the adaptive and accelerated schedules may raise the step as the loss flattens.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The labels, sorted.
    coef_ : ndarray of shape (1, n_inputs) or (n_classes, n_inputs)
        For two classes, the change in the log odds of ``classes_[1]`` per unit of
        each input.
    intercept_ : ndarray of shape (1,) or (n_classes,)
        The log odds, or each class's score, where every input is 0.
    coef_path_ : ndarray
        ``coef_`` at each epoch, along the first axis.
    intercept_path_ : ndarray
        ``intercept_`` at each epoch, along the first axis.

    Warns
    -----
    SeparationWarning
        If there is no penalty and a linear rule separates the classes, perfectly or
        up to ties. No minimum exists then, and ``max_epochs`` defaults to 1,000.

    Examples
    --------
    >>> from regression_utils import GradientDescentClassifier
    >>> oxygen = [[1.0]] * 4 + [[2.0]] * 4
    >>> failed = [1, 1, 1, 0, 1, 0, 0, 0]
    >>> model = GradientDescentClassifier().fit(oxygen, failed)
    >>> model.predict_proba([[1.0], [2.0]])[:, 1].round(3).tolist()
    [0.75, 0.25]
    """

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        *,
        X_val: ArrayLike | None = None,
        y_val: ArrayLike | None = None,
        coef_init: ArrayLike | None = None,
        intercept_init: ArrayLike | None = None,
    ) -> Self:
        """Run the descent.

        Parameters
        ----------
        X : array-like of shape (n_rows, n_inputs)
        y : array-like of shape (n_rows,)
            Class labels.
        X_val : array-like of shape (n_validation_rows, n_inputs), optional
            Rows whose loss is recorded in ``history_`` and used by early stopping.
        y_val : array-like of shape (n_validation_rows,), optional
            The target in those rows.
        coef_init : array-like, optional
            The starting coefficients, shaped like ``coef_``.
        intercept_init : array-like, optional
            The starting intercepts, shaped like ``intercept_``.

        Returns
        -------
        self
        """
        (inputs, labels), held_out = self._split_rows(X, y, X_val, y_val, labels=True)
        check_classification_targets(labels)
        self.classes_, codes = np.unique(labels, return_inverse=True)
        if held_out and (unseen := set(held_out[1].tolist()) - set(self.classes_)):
            raise ValueError(
                f"Only the validation rows hold the class {quote_names(unseen)}. Pass "
                "X_val and y_val that leave every class among the training rows."
            )
        if len(self.classes_) < 2:
            raise ValueError(
                f"The training rows hold only one class, {quote_names(self.classes_)}. "
                "A classifier needs at least two."
            )
        with one_thread(inputs.size):
            separated = self.alpha == 0 and is_separated(inputs, codes)
            if separated:
                self._warn_of_separation(inputs, codes)
            self._descend(
                LogisticLoss() if len(self.classes_) == 2 else SoftmaxLoss(),
                (inputs, self._indicators(labels)),
                held_out and (held_out[0], self._indicators(held_out[1])),
                coef_init,
                intercept_init,
                has_minimum=not separated,
            )
        return self

    def decision_function(self, X: ArrayLike) -> FloatArray:
        """Return the log odds of ``classes_[1]``, or a score for each of 3+ classes.

        Parameters
        ----------
        X : array-like of shape (n_rows, n_inputs)

        Returns
        -------
        ndarray of shape (n_rows,) or (n_rows, n_classes)
        """
        scores = linear_scores(validate_new_rows(self, X), self.coef_, self.intercept_)
        return scores[:, 0] if len(self.classes_) == 2 else scores

    def predict_proba(self, X: ArrayLike) -> FloatArray:
        """Return each row's probability of each class, ordered as ``classes_``.

        Parameters
        ----------
        X : array-like of shape (n_rows, n_inputs)

        Returns
        -------
        ndarray of shape (n_rows, n_classes)
        """
        scores = self.decision_function(X)
        if scores.ndim == 1:
            return LogisticLoss().predict(np.column_stack([-scores, scores]))
        return SoftmaxLoss().predict(scores)

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """Return the likeliest class; of two, ``classes_[1]`` at log odds ≥ 0.

        Parameters
        ----------
        X : array-like of shape (n_rows, n_inputs)

        Returns
        -------
        ndarray of shape (n_rows,)
        """
        scores = self.decision_function(X)
        codes = (scores >= 0).astype(int) if scores.ndim == 1 else scores.argmax(axis=1)
        return self.classes_[codes]

    def _indicators(self, labels: NDArray[Any]) -> FloatArray:
        scored = self.classes_[1:] if len(self.classes_) == 2 else self.classes_
        return (labels[:, None] == scored).astype(np.float64)

    def _warn_of_separation(self, inputs: FloatArray, codes: NDArray[np.intp]) -> None:
        names = column_names(self)
        alone = quote_names(compress(names, separating_columns(inputs, codes)))
        rule = f"a threshold on {alone}" if alone else "a combination of the inputs"
        warnings.warn(
            f"Perfect separation: {rule} splits the classes without error, apart from "
            "any ties. The loss keeps falling as the coefficients grow, so their size "
            "and the probabilities are arbitrary. Set alpha above 0, or add rows in "
            "which the classes overlap.",
            SeparationWarning,
            stacklevel=3,
        )
