"""Reading users' files, each kind through its usual library."""

import stat
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path

from tailkit.datasets.catalogue import CATALOGUE
from tailkit.datasets.readers import kept, trial
from tailkit.datasets.readers.contents import Contents, Preview
from tailkit.datasets.signal import Signal
from tailkit.datasets.source import Source
from tailkit.errors import InputError
from tailkit.progress import Progress, silent

_HDF5 = b"\x89HDF\r\n\x1a\n"
_FORMATS = {
    b"\x93NUMPY": ("numpy_files", "NumPy"),
    b"PAR1": ("parquet", "Parquet"),
    b"CDF\x01": ("netcdf", "NetCDF"),
    b"CDF\x02": ("netcdf", "NetCDF"),
    b"CDF\x05": ("netcdf", "NetCDF"),
    b"MATLAB 5": ("matlab", "MATLAB"),
    b"\xd0\xcf\x11\xe0": ("excel", "Excel"),
}
_CRASH_PRONE = (b"MATLAB 5", b"CDF\x01", b"CDF\x02", b"CDF\x05")
"""The readers of these formats are known to crash on damaged files, so every caller tries them first."""
_SLOW = ("delimited", "excel", "parquet", "matlab")
_PICKLES = (b"\x80\x02", b"\x80\x03", b"\x80\x04", b"\x80\x05")
_ARCHIVES = (b"\x1f\x8b", b"BZh9", b"\xfd7zXZ", b"\x28\xb5\x2f\xfd", b"7z\xbc\xaf")
_BINARY_SUFFIXES = {".npy", ".npz", ".parquet", ".xlsx", ".mat", ".h5", ".hdf5", ".nc"}


def read(source: Source, progress: Progress = silent, *, keep: bool = False) -> Signal:
    """The chosen column or variable, in file order. With `keep`, one that is slow to parse is cached."""
    progress(0.0, "Reading the file")
    path = Path(source.name)
    if keep and _format(path)[0] in _SLOW and path.stat().st_size <= kept.MAX_BYTES:
        return kept.kept(source, lambda: read(source, progress))
    with opened(source) as contents:
        return contents.read(source, progress)


def preview(source: Source) -> Preview:
    """What the file offers, without reading it all where its format allows."""
    with opened(source) as contents:
        return contents.preview(source)


def require_harmless(path: Path) -> None:
    """For a server, which must outlive any file: try it in another process if its reader is compiled."""
    if _format(path)[0] in ("matlab", "netcdf", "hdf5", "excel"):
        trial.require_survivable(path)


@contextmanager
def opened(source: Source, *, on_trial: bool = False) -> Iterator[Contents]:
    """The file's contents, with its reader's failures as `InputError`."""
    path = Path(source.name)
    module, kind = _format(path)
    if not on_trial and _head(path).startswith(_CRASH_PRONE):
        trial.require_survivable(path)
    reader = import_module(f"{__name__}.{module}")
    try:
        with reader.opened(path, source) as contents:
            yield contents
    except InputError:
        raise
    except MemoryError as error:
        raise InputError(f"{path.name} does not fit in memory. Take a part of it.") from error
    except (OSError, EOFError, *reader.FAULTS) as error:
        raise InputError(
            f"{path.name} cannot be read as {kind}: it is truncated, damaged or of another kind "
            f"({str(error)[:200].strip()})."
        ) from error


def _format(path: Path) -> tuple[str, str]:
    """The reader's module and the format's name, going by the file's first bytes."""
    head = _head(path)
    suffix = path.suffix.lower()
    if head.startswith(_HDF5) or head[512:].startswith(_HDF5):
        return ("netcdf", "NetCDF") if suffix in (".nc", ".nc4", ".cdf") else ("hdf5", "HDF5")
    if head.startswith(b"PK\x03\x04"):
        return ("excel", "Excel") if suffix.startswith(".xl") else ("numpy_files", "NumPy")
    for signature, found in _FORMATS.items():
        if head.startswith(signature):
            return found
    if head.startswith(_PICKLES) or suffix in (".pkl", ".pickle"):
        raise InputError(
            f"{path.name} is a pickle, and loading one can run any code. Save it as .npy or CSV."
        )
    if head.startswith(_ARCHIVES):
        raise InputError(f"{path.name} is compressed. Unpack it first.")
    if suffix in _BINARY_SUFFIXES:
        raise InputError(f"{path.name} does not begin as a {suffix} file does: it is damaged or misnamed.")
    if b"\0" in head:
        raise InputError(f"{path.name} is UTF-16 text or an unknown binary format. Save it as UTF-8 CSV.")
    return "delimited", "delimited text"


def _head(path: Path) -> bytes:
    try:
        # A pipe or a device would never end.
        if not stat.S_ISREG(path.stat().st_mode):
            raise InputError(f"{path} is not a regular file. Name a file.")
        with path.open("rb") as file:
            head = file.read(1024)
    except FileNotFoundError as error:
        if Source(str(path)).is_upload:
            raise InputError(f"The upload {path.name} has been deleted. Upload it again.") from error
        raise InputError(
            f"There is no file {path}, and no built-in set of that name. The sets are {', '.join(CATALOGUE)}."
        ) from error
    except OSError as error:
        raise InputError(f"{path} cannot be opened: {error.strerror}.") from error
    if not head:
        raise InputError(f"{path.name} is empty.")
    return head
