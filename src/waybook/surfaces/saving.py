"""Replacing a user's file in one step."""

from __future__ import annotations

import errno
import os
import stat
from contextlib import suppress
from pathlib import Path


def save(path: Path, data: bytes) -> None:
    """A link stays a link, and the file keeps its permissions and its owner."""
    target = Path(os.path.realpath(path))
    old = target.stat() if os.path.lexists(target) else None
    if old and not (old.st_mode & 0o222 and os.access(target, os.W_OK)):
        raise PermissionError(errno.EACCES, "it is read-only")
    draft = target.with_name(f".{target.name}.{os.urandom(4).hex()}")
    try:
        # Private until it has the old file's permissions, since that may hold secrets.
        with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600 if old else 0o666), "wb") as out:
            out.write(data)
            out.flush()
            if old:
                with suppress(PermissionError, AttributeError):  # Windows has no `chown`
                    os.chown(draft, old.st_uid, old.st_gid)
                draft.chmod(stat.S_IMODE(old.st_mode))
            os.fsync(out.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
