"""The command line, ``python -m bmmc``. It needs the `book` extra."""

import argparse as _argparse
import sys as _sys
from pathlib import Path as _Path

from ._model.errors import BmmcError as _BmmcError


def _main() -> int:
    parser = _argparse.ArgumentParser(prog="python -m bmmc", description="Tools for the book.")
    commands = parser.add_subparsers(dest="command", required=True)
    notebooks = commands.add_parser("notebooks", help="refresh .ipynb files from their sources")
    notebooks.add_argument("names", nargs="*", help="such as theorem1; by default, all")
    arguments = parser.parse_args()
    try:
        from ._book import chapters
    except ModuleNotFoundError as error:
        parser.exit(2, f"{error}. In the bmmc checkout, run: pip install '.[book]'\n")
    try:
        chapters.refresh(_Path.cwd(), arguments.names)
    except _BmmcError as error:
        parser.exit(2, f"{error}\n")
    return 0


if __name__ == "__main__":
    _sys.exit(_main())
