"""The measured tasks on which the study and its peer are compared."""

import pandas as pd

from regression_utils.datasets import load_henan_plant, measured_file

#: Each task is scored on this many of its last results.
SCORED_ROWS = 200

_HENAN = ["cod_in", "tn_in", "tp_in", "nh4_in", "do", "orp", "mlss"]
_DIGESTER = [
    *("V-TWAS_gal", "V-PS_gal", "V-HSW_gal", "FOG_gal"),
    *("HSW-VS_percent", "Dig1-T_degF", "Dig1-pH", "Q-influent_MGD"),
]
_UCI = {1: "Q-E", 2: "ZN-E", 5: "DQO-E", 6: "SS-E", 18: "DQO-D", 19: "SS-D"}
_UCI |= {22: "COND-D", 16: "PH-D", 25: "DQO-S"}


def measured_tasks() -> dict[str, pd.DataFrame]:
    """Return each task's inputs, with its target as the last column."""
    henan = load_henan_plant()
    digester = pd.read_csv(measured_file("muscatine_labs.csv"))
    digester.index = pd.to_datetime(digester[["Year", "Month", "Day"]])
    uci = pd.read_csv(measured_file("water-treatment.data"), header=None, na_values="?")
    uci.index = pd.to_datetime(uci[0], format="D-%d/%m/%y").rename(None)
    return {
        "Henan TN": henan[[*_HENAN, "tn_out"]],
        "Henan NH4-N": henan[[*_HENAN, "nh4_out"]],
        "Henan TP": henan[[*_HENAN, "tp_out"]],
        "Muscatine biogas": digester[[*_DIGESTER, "Biogas"]],
        "UCI effluent COD": uci[list(_UCI)].rename(columns=_UCI).sort_index(),
    }
