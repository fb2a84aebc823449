"""Runs the example notebook, which must show a sandbox as its picture and end in a plot."""

from pathlib import Path

import nbclient
import nbformat

PATH = Path(__file__).parents[1] / "examples" / "pendulum.ipynb"

notebook = nbformat.read(PATH, as_version=4)
nbclient.execute(notebook, cwd=PATH.parent, timeout=120)
first, *_, last = (cell for cell in notebook.cells if cell.cell_type == "code")
for cell in (first, last):
    assert any("image/png" in output.get("data", {}) for output in cell.outputs), f"no picture from:\n{cell.source}"
print(f"{PATH.name} runs, and ends in a plot.")
