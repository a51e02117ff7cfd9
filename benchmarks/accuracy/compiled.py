"""Score waybook's call edges against the compiler's, on a folder of Kotlin, Scala or Dart of your choice.

The figures are those of calls.py. The code must compile with the language's own library alone.
"""

from __future__ import annotations

import hashlib
from pathlib import Path

import calls
import compilers
import report
import truth
from corpora import CACHE

ORACLES = {"kotlin": compilers.kotlinc, "scala": compilers.scalac, "dart": compilers.dart_analyzer}


def main() -> None:
    parser = report.command_line(__doc__)
    parser.add_argument("language", choices=ORACLES)
    parser.add_argument("folders", nargs="+", type=Path, metavar="FOLDER")
    parser.add_argument("--renew", action="store_true", help="make the truth again, even if it is there")
    parser.add_argument("--show", type=int, default=0, metavar="N", help="list N faults of each kind")
    args = parser.parse_args()

    def measure(folder: str) -> list[str]:
        root = Path(folder).resolve()
        path = CACHE / "truth" / f"{root.name}-{hashlib.sha256(bytes(root)).hexdigest()[:8]}.json.gz"
        if args.renew or not path.exists():
            truth.save(ORACLES[args.language](root), path)
        return [root.name, *calls.figures(root, truth.Truth(path, has_accessors=False), args.show)]

    report.print_table(["Folder", *calls.FIGURES], list(map(str, args.folders)), measure)


if __name__ == "__main__":
    main()
