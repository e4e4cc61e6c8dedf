"""Running one notebook through papermill, on this environment's own kernel."""

import asyncio
import json
import re
import sys
import tempfile
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import papermill
from jupyter_client.connect import port_names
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
    environment: Mapping[str, str],
    after_cell: Callable[[], None] = lambda: None,
) -> NotebookNode:
    """Return an executed copy of `notebook`, or raise a BuildError that names it.

    `environment` adds to the kernel's variables. Several notebooks may run at once,
    each in its own thread.
    """
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        # An empty profile keeps the user's IPython start-up files out of the results.
        variables = {"IPYTHONDIR": scratch, **_NO_DEBUGGER_NOTE, **environment}
        try:
            return papermill.execute_notebook(
                notebook,
                None,
                kernel_name="python3",
                language="python",
                progress_bar=False,
                kernel_manager_class=_manager(Path(scratch, "kernel.json"), variables),
                start_timeout=180,
                shutdown_kernel="immediate",
                # Not papermill's cwd, which moves the whole process and its threads.
                resources={"metadata": {"path": str(cwd)}},
                on_cell_executed=lambda **_: after_cell(),
            )
        except DeadKernelError as error:
            raise BuildError(f"{name}: the kernel died. Out of memory?") from error
        except papermill.PapermillExecutionError as error:
            trace = _COLOR_CODE.sub("", "\n".join(error.traceback))
            place = f"{name}, cell {error.cell_index + 1}"
            raise BuildError(
                f"{place}: {error.ename}: {error.evalue}\n{trace}"
            ) from error


def _manager(ports: Path, variables: Mapping[str, str]) -> type[AsyncKernelManager]:
    """Make a manager whose kernel binds free ports itself, and lists them in `ports`.

    The ports that Jupyter picks for it may be taken before the kernel has started.
    """

    class OwnKernel(AsyncKernelManager):
        @property
        def kernel_spec(self) -> KernelSpec:
            launch = [sys.executable, "-m", "ipykernel_launcher"]
            quiet = ["--log-level=ERROR", "--HistoryManager.enabled=False"]
            # Jupyter expands $NAME in these values; $$ is a plain dollar sign.
            plain = {key: text.replace("$", "$$") for key, text in variables.items()}
            return KernelSpec(
                argv=[*launch, *quiet, "-f", str(ports)], language="python", env=plain
            )

        async def start_kernel(self, **options: Any) -> None:  # type: ignore[override]
            await super().start_kernel(**options)
            while await self.is_alive():
                with suppress(OSError, ValueError):  # Not yet written, or only half.
                    bound = json.loads(ports.read_bytes())
                    self.session.key = bound["key"].encode()
                    for port in port_names:
                        setattr(self, port, bound[port])
                    return
                await asyncio.sleep(0.02)
            raise DeadKernelError("The kernel did not start.")

    return OwnKernel
