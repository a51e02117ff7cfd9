"""The parameters that several operations share."""

from __future__ import annotations

from typing import Annotated

from msgspec import Meta

from waybook.model import Relation, Tier

Name = Annotated[
    str, Meta(min_length=1, description="An id or a name: save, Store.save, lib/store.py:120, lib/store.py")
]
Repo = Annotated[str | None, Meta(description="Needed only if there are several")]
Limit = Annotated[int, Meta(ge=1, le=100_000, description="At most this many results")]
Depth = Annotated[int, Meta(ge=1, le=100, description="How many hops to follow")]
MinConfidence = Annotated[float, Meta(ge=0, le=1, description="Least edge score; 0.31 leaves out guesses")]
OnlyTier = Annotated[Tier | None, Meta(description="Only edges of this tier")]
Relations = Annotated[list[Relation] | Relation | None, Meta(description="Only these kinds of edge")]
Line = Annotated[int, Meta(ge=1, le=10**9)]
