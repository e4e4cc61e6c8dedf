"""Where a study's rows came from."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from regression_utils.datasets import SIMULATED_PLANT
from regression_utils.plant.report.folder import checksum


def describe(paths: Sequence[Path | None]) -> dict[str, Any]:
    """Return the ``input`` of ``results.json``."""
    files: list[dict[str, Any]] = [
        {
            "name": path.name.encode(errors="replace").decode() if path else "a table",
            "sha256": checksum(path) if path and path.is_file() else None,
        }
        for path in paths
    ]
    digest = files[0]["sha256"] if len(files) == 1 else None
    return {
        "name": ", ".join(each["name"] for each in files),
        "sha256": digest,
        "simulated": digest == checksum(SIMULATED_PLANT),
        "files": files,
    }
