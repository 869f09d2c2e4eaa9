"""The first lesson through Jupyter's own client, and gpunb's files through Jupyter's own validator."""

import json
import os
import subprocess
from pathlib import Path

import nbformat
from nbclient import NotebookClient

COURSE = Path(os.environ["COURSE"])


def test_overlap_lesson():
    nb = nbformat.read(COURSE / "01-overlap.ipynb", as_version=4)
    NotebookClient(nb, timeout=180).execute()
    outputs = [o for cell in nb.cells for o in cell.get("outputs", [])]
    pictures = [o.data for o in outputs if "image/png" in o.get("data", {})]
    assert len(pictures) >= 3
    assert all("simulated" in picture["text/plain"].lower() for picture in pictures)


def test_bundled_notebooks_are_valid():
    paths = list(COURSE.rglob("*.ipynb"))
    assert len(paths) >= 22
    for path in paths:
        assert list(nbformat.validator.iter_validate(json.loads(path.read_text()))) == [], path


def test_a_failed_run_leaves_a_valid_notebook(tmp_path):
    source, out = tmp_path / "in.md", tmp_path / "out.ipynb"
    cells = [
        '```go tags=["parameters"]\nn := 1',
        "```go\nfmt.Println(n)\ndisplay.HTML(`<b>`)\nn",
        "```go\npanic(n)",
        "```go\n4",
    ]
    source.write_text("# Title\n" + "\n```\n".join(cells) + "\n```\n")
    assert subprocess.run(["gpunb", "run", source, "-o", out, "-p", "n=2"], check=False).returncode == 1
    nb = json.loads(out.read_text())
    assert list(nbformat.validator.iter_validate(nb)) == []
    kinds = [o["output_type"] for cell in nb["cells"] for o in cell.get("outputs", [])]
    assert kinds == ["stream", "display_data", "execute_result", "error"]
