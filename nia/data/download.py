"""Files that are downloaded once, checked and kept."""

import logging
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from nia.core.cache import cache_folder
from nia.core.errors import InputError, require
from nia.core.parallel import report

_TIMEOUT = 30  # seconds without an answer
_STATUS = {
    202: "the host is still preparing the file, or serves it only to a browser",
    403: "the host or a proxy refuses this program, though a browser may be let in",
    404: "the file is no longer at this address",
    429: "the host asks to try again later",
}


@dataclass(frozen=True)
class Remote:
    file: str  # its name in the cache
    url: str
    checksum: str

    def __post_init__(self) -> None:
        require(Path(self.file).name == self.file, f"file must be a plain name, not {self.file}.")
        require(re.match("https?://", self.url), f"url must be http(s)://..., not {self.url}.")
        require(
            re.fullmatch(r"(md5|sha256):[\da-f]+", self.checksum),
            f"checksum must be md5:HEX or sha256:HEX, not {self.checksum}.",
        )


def local_or_fetched(path: Path | None, download: Remote | None) -> Path:
    """The user's own file, which may be any version and so has no checksum, or else the cached."""
    if path is not None:
        return Path(path)
    if download is None:
        raise InputError("Give a file as the option `path`.")
    return fetch(download)


def fetch(remote: Remote) -> Path:
    """The checked file in the cache. A download takes its name only once whole and checked."""
    import filelock
    import pooch

    path = cache_folder() / remote.file
    pooch.get_logger().setLevel(logging.WARNING)
    downloader = pooch.HTTPDownloader(
        _Progress(remote.file), chunk_size=2**18, timeout=_TIMEOUT, hooks={"response": _answered}
    )
    try:
        with filelock.FileLock(f"{path}.lock"):  # the jobs of a sweep wait for the first
            pooch.retrieve(remote.url, remote.checksum, path.name, path.parent, None, downloader)
    except (_Withheld, OSError, ValueError) as error:  # requests' errors are OSErrors
        cause = type(error).__name__ if isinstance(error, OSError) else "wrong checksum"
        cause = str(error) if isinstance(error, _Withheld) else cause
        stale = " The copy there now has another checksum." if path.exists() else ""
        raise InputError(
            f"Could not download {remote.file} ({cause}). Fetch {remote.url} yourself and save it "
            f"as {path}; its checksum must be {remote.checksum}.{stale} NIA_DATA_DIR moves that "
            "folder, and the option `path` takes a local file instead."
        ) from None
    return path


class _Withheld(Exception):
    """The host answered, but not with the file."""


def _answered(response: Any, **_: Any) -> None:
    status = response.status_code
    if status == 202 or status >= 400:
        response.close()
        raise _Withheld(f"HTTP {status}: {_STATUS.get(status, 'the host did not send it')}")


@dataclass
class _Progress:
    """What pooch asks of a progress bar."""

    file: str
    total: int = 0
    done: int = 0

    def update(self, size: int) -> None:
        self.done += size
        report(f"Downloading {self.file}", min(self.done, self.total), self.total)

    def reset(self) -> None:
        self.done = 0

    def close(self) -> None:
        pass
