"""Files that are downloaded once, checked and kept."""

import logging
import os
import re
from dataclasses import dataclass
from pathlib import Path

from nia.core.errors import InputError, require
from nia.core.parallel import report

_TIMEOUT = 30  # seconds without an answer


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


def cache_folder() -> Path:
    import pooch

    return Path(os.environ.get("NIA_DATA_DIR") or pooch.os_cache("nia")).expanduser().absolute()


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
    downloader = pooch.HTTPDownloader(_Progress(remote.file), chunk_size=2**18, timeout=_TIMEOUT)
    try:
        with filelock.FileLock(f"{path}.lock"):  # the jobs of a sweep wait for the first
            pooch.retrieve(remote.url, remote.checksum, path.name, path.parent, None, downloader)
    except (OSError, ValueError) as error:  # requests' errors are OSErrors
        cause = type(error).__name__ if isinstance(error, OSError) else "wrong checksum"
        stale = " The copy there now has another checksum." if path.exists() else ""
        raise InputError(
            f"Could not download {remote.file} ({cause}). Fetch {remote.url} yourself and save it "
            f"as {path}; its checksum must be {remote.checksum}.{stale} NIA_DATA_DIR moves that "
            "folder, and the option `path` takes a local file instead."
        ) from None
    return path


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
