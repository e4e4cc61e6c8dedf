"""QSDsan's Activated Sludge Model No. 2d, as arrays and one compiled function."""

from collections.abc import Callable
from dataclasses import dataclass

import numba
import numpy as np
import sympy

#: ASM2d's components without its two metal salts, and inert mineral solids.
COMPONENTS = (
    *("S_O2", "S_N2", "S_NH4", "S_NO3", "S_PO4", "S_F", "S_A", "S_I", "S_ALK"),
    *("X_I", "X_S", "X_H", "X_PAO", "X_PP", "X_PHA", "X_AUT", "X_MINERAL"),
)
INDEX = {name: position for position, name in enumerate(COMPONENTS)}
PARTICULATE = np.array([name.startswith("X_") for name in COMPONENTS])

#: The 19 biological processes come first; the other two need a dose of metal salt.
PROCESSES = 19
NITRIFICATION = 17

#: Each process's rate at 10 °C over its rate at 20 °C. QSDsan has no such factor.
RATE_AT_10_DEGREES = np.array(
    [2 / 3] * 3  # hydrolysis
    + [1 / 2] * 6  # growth, fermentation and lysis of heterotrophs
    + [2 / 3] * 5  # storage and growth of phosphorus-accumulating organisms
    + [1 / 2] * 3  # their lysis
    + [0.35, 1 / 3]  # growth and lysis of nitrifiers
)


@dataclass(frozen=True, eq=False)
class Model:
    """The reactions, and the grams of each substance in a unit of each component."""

    stoichiometry: np.ndarray
    rate_equations: tuple[sympy.Expr, ...]
    nitrogen: np.ndarray
    phosphorus: np.ndarray
    solids: np.ndarray

    def compile_rates(self) -> Callable[[np.ndarray], tuple[float, ...]]:
        """Return the function from one tank's concentrations to its rates at 20 °C."""
        concentrations = [sympy.symbols(COMPONENTS)]
        rates = sympy.lambdify(concentrations, self.rate_equations, "math", cse=True)
        return numba.njit(rates)


def load_model() -> Model:
    """Take the model from QSDsan, and check our copy against QSDsan's own rates."""
    from qsdsan import process_models  # Takes many seconds, so only when needed.

    components = process_models.create_asm2d_cmps()
    # The defaults leave an effluent almost free of organic nitrogen and phosphorus.
    asm2d = process_models.ASM2d(iN_SI=0.03, iP_SI=0.004)
    components.refresh_constants()
    shared = components.indices(COMPONENTS[:-1])

    stoichiometry = np.array(asm2d.stoichio_eval(), float)[:PROCESSES, shared]
    nitrogen = np.append(components.i_N[shared], 0.0)
    nitrogen[INDEX["S_N2"]] = 0.0  # An analysis for TN does not see the gas.
    model = Model(
        stoichiometry=np.column_stack([stoichiometry, np.zeros(PROCESSES)]),
        rate_equations=tuple(
            process.rate_equation for process in asm2d.tuple[:PROCESSES]
        ),
        nitrogen=nitrogen,
        phosphorus=np.append(components.i_P[shared], 0.0),
        solids=np.append(components.i_mass[shared], 1.0) * PARTICULATE,
    )

    trial = np.random.default_rng(0).uniform(0.5, 50, len(components))
    np.testing.assert_allclose(
        model.compile_rates()(np.append(trial[shared], 0.0)),
        asm2d.rate_function(trial)[:PROCESSES],
        rtol=1e-10,
    )
    return model
