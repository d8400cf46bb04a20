"""Reading and writing files. A kill leaves the old file or the new one, never half of either."""

import json
import os
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from .._errors import BmmcError, InputError


@contextmanager
def reading(path: Any, cure: str) -> Iterator[None]:
    """Name the file in every error, and give the `cure` for one that a library finds damaged."""
    try:
        yield
    except BmmcError as error:
        raise type(error)(f"{path}: {error}") from None
    except FileNotFoundError:
        place = Path(path).absolute()  # a notebook's folder is seldom the one that was meant
        raise InputError(f"Cannot read {path}: there is no file {place}. Check the path.") from None
    except Exception as error:  # each library has errors of its own
        raise InputError(f"Cannot read {path}: {error}. {cure}") from error


def write_json(path: Path, record: dict[str, Any]) -> None:
    text = json.dumps(record, indent=1, ensure_ascii=False, default=str)
    write_bytes(path, text.encode("utf-8", errors="backslashreplace"))


def write_bytes(path: Path, content: bytes) -> None:
    draft = path.with_name(f".{uuid.uuid4().hex}.draft")
    try:
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error}. Check its folder and the disk.") from None
    finally:
        if os.path.exists(draft):
            draft.unlink()


def read_json(path: Path, version: int) -> dict[str, Any]:
    try:
        record = json.loads(path.read_bytes())
        found = record["format_version"]
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error}. Use another folder.") from None
    except (ValueError, KeyError, TypeError):
        raise InputError(
            f"{path} is damaged, or is not bmmc's. Move it, or use another folder."
        ) from None
    if found != version:
        raise InputError(f"{path} has format {found}, and this bmmc reads {version}. Upgrade bmmc.")
    return record


def make_folder(path: Any) -> Path:
    """Return the folder `path`, made if need be. Refuse one that takes no files."""
    try:
        Path(path).mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=path).close()
    except (OSError, TypeError) as error:
        raise InputError(f"Cannot write to {path} as a folder: {error}. Choose another.") from None
    return Path(path)
