"""A Sphinx extension: before the build, it writes book/generated from the committed notebooks."""

import base64
import shutil
from pathlib import Path
from typing import Any

from . import chapters


def setup(app: Any) -> dict[str, bool]:
    generate(Path(app.srcdir))
    return {"parallel_read_safe": True}


def generate(root: Path) -> None:
    folder = root / "book" / "generated"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    for path in chapters.reading_order(root):
        for output in chapters.outputs(path):
            if name := output.get("metadata", {}).get("figure"):
                (folder / f"{name}.png").write_bytes(base64.b64decode(output.data["image/png"]))
