"""A file's bytes, compressed or not. A few megabytes can unpack to more than any memory holds."""

import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from xopen import xopen

from nia.core.errors import InputError, listed, require
from nia.core.limits import MAX_BYTES

ZIP = b"PK\x03\x04"
_PACKED = (ZIP, b"\x1f\x8b", b"BZh", b"\xfd7zXZ", b"\x28\xb5\x2f\xfd")
_HARMLESS, _RATIO = 250_000_000, 100  # beyond so many bytes, no real table packs tighter
_CHUNK = 1 << 24


def require_size(path: Path, unpacked: int, packed: int) -> None:
    require(
        unpacked <= max(_HARMLESS, _RATIO * packed),
        f"{path} unpacks to over {_RATIO} times its size, which no table of measurements does. "
        "If you trust it, unpack it yourself, or save it as CSV.",
    )
    require(unpacked <= MAX_BYTES, f"{path} holds over {MAX_BYTES / 1e9:g} GB. Use a part of it.")


def unpacked(path: Path) -> bytes:
    try:
        with path.open("rb", buffering=0) as raw:
            is_packed = raw.read(8).startswith(_PACKED)
            raw.seek(0)
            if not is_packed:
                require_size(path, size := path.stat().st_size, size)
                return raw.readall()
        with path.open("rb") as packed, _opened(path, packed) as file:
            chunks: list[bytes] = []
            while chunk := file.read(_CHUNK):
                chunks.append(chunk)
                require_size(path, (len(chunks) - 1) * _CHUNK, packed.tell())
            return b"".join(chunks)
    except (InputError, MemoryError):
        raise
    except Exception as error:  # each codec has errors of its own
        raise InputError(f"{path} is truncated or damaged ({error}). Copy it again.") from None


@contextmanager
def _opened(path: Path, packed: IO[bytes]) -> Iterator[IO[bytes]]:
    is_zip = packed.read(len(ZIP)) == ZIP
    packed.seek(0)
    if not is_zip:
        with xopen(packed, "rb", threads=0) as file:
            yield file
        return
    with zipfile.ZipFile(packed) as archive:
        names = [name for name in archive.namelist() if not re.search(r"/$|^__MACOSX", name)]
        require(len(names) == 1, f"{path} holds {listed(names)}. Unpack it, and give one file.")
        with archive.open(names[0]) as file:
            yield file
