"""Which files hold tests, going by the conventions of each language's test runners."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import Final

_TEST_FILE: Final = re.compile(
    r"(?:^|/)(?:test[_-][^/]*|tests?\.(?:py|rs|[cm]?[jt]sx?)|unittest_[^/]*|Test[A-Z][^/]*\.(?:java|cs)"
    r"|[^/]*(?:[._-](?:unit)?tests?|[.-]spec|\.cy|-e2e)\.\w+|[^/]*_spec\.(?:rb|js)"
    r"|[^/]*(?:Tests?|TestCase|IT|Specs?|Facts)\.(?:java|cs|php))$"
)
_TEST_FOLDER: Final = re.compile(
    r"(?:^|/)(?:tests?|specs?|__tests__|testdata|testthat|[^/]*[._-](?:[Uu]nit)?[Tt]ests|Tests?|[^/]*\.Test|e2e)/"
)
# These runners take every file of a test folder, whatever its name.
_ANY_NAME: Final = re.compile(r"\.(?:[cm]?[jt]sx?|rs|c|cc|cpp|cxx)$")
_SUPPORT: Final = re.compile(
    r"(?i)(?:^|/)(?:fixtures?|helpers?|support|common|utils?|testdata|__mocks__|__fixtures__)(?:/|\.\w+$)"
    r"|\.d\.ts$|(?:^|/)(?:test|spec|rails)_helper\.rb$|\.(?:h|hh|hpp|md|rst|txt)$"
)


@lru_cache(maxsize=2**16)
def is_test_code(path: str) -> bool:
    """A file of tests, or one that only supports them."""
    return bool(_TEST_FOLDER.search(path) or _TEST_FILE.search(path)) or path.endswith("conftest.py")


def is_test_file(path: str) -> bool:
    """A file that a test runner would be given."""
    if _TEST_FILE.search(path):
        return not _SUPPORT.search(path.rpartition("/")[2])
    folder = _TEST_FOLDER.search(path)
    return bool(folder and _ANY_NAME.search(path) and not _SUPPORT.search(path[folder.start() :]))
