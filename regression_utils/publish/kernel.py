"""Running one notebook through papermill, on this environment's own kernel."""

import re
import sys
import tempfile
import uuid
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import papermill
from jupyter_client.kernelspec import KernelSpec
from jupyter_client.manager import AsyncKernelManager
from nbclient.exceptions import DeadKernelError
from nbformat import NotebookNode

from regression_utils.publish.errors import BuildError

_COLOR_CODE = re.compile(r"\x1b\[[0-9;]*m")
_NO_DEBUGGER_NOTE = {"PYDEVD_DISABLE_FILE_VALIDATION": "1"}


def run_notebook(
    notebook: NotebookNode,
    *,
    name: str,
    cwd: Path,
    parameters: Mapping[str, Any] | None = None,
    environment: Mapping[str, str] | None = None,
    on_cell: Callable[[NotebookNode], None] | None = None,
) -> NotebookNode:
    """Return an executed copy of `notebook`, or raise a BuildError that names it.

    `environment` adds to the kernel's variables, and `on_cell` is called with each
    code cell that has run. Several notebooks may run at once, each in its own thread.
    """
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        # An empty profile keeps the user's IPython start-up files out of the results.
        variables = {"IPYTHONDIR": scratch, **_NO_DEBUGGER_NOTE, **(environment or {})}

        class OwnKernel(AsyncKernelManager):
            def __init__(self, **options: Any) -> None:
                super().__init__(**options)
                # A TCP port may be taken between being picked and being bound.
                if sys.platform == "linux":
                    self.transport, self.ip = "ipc", f"@kernel-{uuid.uuid4()}"

            @property
            def kernel_spec(self) -> KernelSpec:
                launch = [sys.executable, "-m", "ipykernel_launcher"]
                quiet = ["--log-level=ERROR", "--HistoryManager.enabled=False"]
                # Jupyter expands $NAME in these values; $$ is a plain dollar sign.
                plain = {
                    key: text.replace("$", "$$") for key, text in variables.items()
                }
                return KernelSpec(
                    argv=[*launch, *quiet, "-f", "{connection_file}"],
                    language="python",
                    env=plain,
                )

        try:
            return papermill.execute_notebook(
                notebook,
                None,
                parameters=dict(parameters or {}),
                kernel_name="python3",
                language="python",
                progress_bar=False,
                kernel_manager_class=OwnKernel,
                start_timeout=180,
                shutdown_kernel="immediate",
                # Not papermill's cwd, which moves the whole process and its threads.
                resources={"metadata": {"path": str(cwd)}},
                on_cell_executed=on_cell and (lambda cell, **_: on_cell(cell)),
            )
        except DeadKernelError as error:
            raise BuildError(f"{name}: the kernel died. Out of memory?") from error
        except papermill.PapermillExecutionError as error:
            trace = _COLOR_CODE.sub("", "\n".join(error.traceback))
            place = f"{name}, cell {error.cell_index + 1}"
            raise BuildError(
                f"{place}: {error.ename}: {error.evalue}\n{trace}"
            ) from error
