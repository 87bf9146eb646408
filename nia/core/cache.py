"""Where downloads, and tables that take long to build, are kept."""

import os
from pathlib import Path


def cache_folder() -> Path:
    import pooch

    return Path(os.environ.get("NIA_DATA_DIR") or pooch.os_cache("nia")).expanduser().absolute()
