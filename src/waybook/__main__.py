"""The program's start and end, which would add a tenth to a query's time if left to Python."""

import atexit
import gc
import os
import sys
from contextlib import suppress


def main() -> None:
    gc.disable()  # most commands end before garbage could matter; the others turn it on again
    from waybook.surfaces import cli

    try:
        cli.main()
    except SystemExit as leaving:
        if not gc.isenabled() and isinstance(leaving.code, int):
            with suppress(OSError):  # Python's own way out then reports it
                sys.stdout.flush()
                sys.stderr.flush()
                atexit._run_exitfuncs()
                os._exit(leaving.code)  # rather than take every module apart
        raise


if __name__ == "__main__":
    main()
