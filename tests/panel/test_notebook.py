"""The manual's example in a real Jupyter kernel, against simulated judges."""

import re
from pathlib import Path

import nbclient
import nbformat

PAGE = Path(__file__).parents[2] / "docs/python.md"


def test_the_manuals_example_runs_in_a_real_kernel_and_shows_its_results(lab, monkeypatch):
    for name, root in [("OPENAI", "/v1"), ("ANTHROPIC", ""), ("GOOGLE_GEMINI", "")]:
        monkeypatch.setenv(f"{name}_BASE_URL", lab.server.url + root)
        monkeypatch.setenv(f"{name.removeprefix('GOOGLE_')}_API_KEY", "none")
    building = re.search(r"```python\n(.*?)\n\nrun\(study\)", PAGE.read_text(), re.DOTALL)[1]
    cells = [building, "run(study)", "study.with_scores()", "analyse(study)"]
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)))
    nbclient.NotebookClient(notebook, resources={"metadata": {"path": lab.folder}}).execute()

    planned, ran, scored, results = (cell.outputs[-1].data for cell in notebook.cells)
    assert "18 calls" in planned["text/html"]
    assert "price = {" not in planned["text/html"]
    [progress, _] = notebook.cells[1].outputs
    assert progress.data["text/html"].count("6/6") == 3
    assert "has finished" in ran["text/html"]
    assert "<th>tone</th>" in scored["text/html"]
    assert "NaN" not in scored["text/html"]
    assert "faithfulness" in results["text/html"]
    assert all(len(shown["text/plain"]) < 200 for shown in (planned, ran, results))
