"""What a stage tells the reader about its work."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Note:
    """One thing that was done or found.

    Everything but `samples` may be published, so only `samples` may hold a sample's id.
    """

    text: str = ""
    features: tuple[str, ...] = ()
    samples: tuple[str, ...] = ()
    warning: bool = False
    method: str = ""  # a sentence for a paper's methods section, citing as (Author Year)
    citations: tuple[str, ...] = ()  # the works that `method` cites
