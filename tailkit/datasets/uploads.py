"""Uploaded files, kept on disk so that a refresh or a training run finds them again."""

import hashlib
import re
import shutil
import tempfile
from collections.abc import Buffer
from pathlib import Path

from tailkit.datasets import readers
from tailkit.errors import InputError
from tailkit.paths import home


def store(file_name: str, content: Buffer) -> Path:
    """Where this upload lies. The folder is named by a digest, so no other content can take its place."""
    folder = home("uploads") / hashlib.sha256(content).hexdigest()[:32]
    path = folder / _safe_name(file_name)
    try:
        if not path.exists():
            # Only a file that has passed its trial comes to lie where a link can name it.
            with tempfile.TemporaryDirectory(dir=home("incoming")) as scratch:
                (draft := Path(scratch, path.name)).write_bytes(content)
                readers.require_harmless(draft)
                folder.mkdir(exist_ok=True)
                draft.replace(path)
    except OSError as error:
        raise InputError(f"The upload cannot be stored: {error.strerror}.") from error
    return path


def stored() -> dict[str, list[Path]]:
    """Each upload's id and its files, oldest first. One content may have come under several names."""
    folders = sorted(home("uploads").glob("*/"), key=lambda folder: folder.stat().st_mtime)
    return {folder.name: sorted(folder.iterdir()) for folder in folders}


def delete(upload_id: str) -> None:
    """Remove one of `stored`. Uploading the same file again brings back the links to it."""
    try:
        shutil.rmtree(home("uploads") / upload_id)
    except OSError as error:
        raise InputError(f"The upload {upload_id} cannot be deleted: {error.strerror}.") from error


def _safe_name(file_name: str) -> str:
    """One part of a path, on any system. The end is kept, because it holds the suffix."""
    printable = "".join(letter if letter.isprintable() else "_" for letter in file_name)
    return re.sub(r'[\\/:*?"<>|]', "_", printable)[-60:].strip(". ") or "upload"
