import codecs
import os
from pathlib import Path

import pytest

import waybook
from waybook.languages import language
from waybook.operations.layout import Page

CODE = "def f(): ...\n"


def indexed(project):
    return sorted(entity.id for entity in project.open().code_search(".py", type="file", limit=99).entities)


def problems(project):
    return {problem.file_path: problem.problem for problem in project.open().status().problems}


@pytest.fixture(params=["with git", "without git"])
def anywhere(request, project):
    if request.param == "with git":
        project.git("init")
    return project


def test_nested_ignore_files_govern_their_own_folders(anywhere):
    anywhere.write({".gitignore": "/build/\n*_gen.py\n!\n", "a/.gitignore": "data/\n!keep_gen.py\n"})
    names = ["build/x.py", "a/build/x.py", "a/data/x.py", "b/data/x.py", "a/keep_gen.py", "b/keep_gen.py"]
    anywhere.write(dict.fromkeys(names, CODE))
    assert indexed(anywhere) == ["a/build/x.py", "a/keep_gen.py", "b/data/x.py"]


def test_installed_packages_are_left_out(anywhere):
    anywhere.write(
        {"env/pyvenv.cfg": "", "env/lib/x.py": CODE, "web/node_modules/x.py": CODE, "app/env/x.py": CODE}
    )
    assert indexed(anywhere) == ["app/env/x.py"]


def test_what_git_tracks_is_indexed_whatever_its_name(project):
    project.write({".gitignore": "dist/\n", "dist/x.py": CODE, "node_modules/x.py": CODE, "gone.py": CODE})
    project.git("init")
    project.git("add", "--force", ".")
    (project.root / "gone.py").unlink()
    assert indexed(project) == ["dist/x.py", "node_modules/x.py"]
    assert "waybook" not in project.git("status", "--short")


def test_a_nested_clone_is_indexed_and_a_nested_worktree_is_not(project):
    project.write({"a.py": CODE, "vendor/b.py": CODE}).git("init")
    project.git("-C", "vendor", "init")
    project.git("add", "a.py")
    project.git("commit", "-m", "Start")
    project.git("worktree", "add", "copy")
    assert indexed(project) == ["a.py", "vendor/b.py"]


def test_the_repository_never_gets_to_run_anything(project):
    trap = f"open({str(project.root / 'ran')!r}, 'w')\n"
    project.write({"msgspec.py": trap, "waybook/__init__.py": trap, "big.py": CODE * 20_000}).git("init")
    project.git("config", "core.fsmonitor", "touch ran")
    assert project.run("index").returncode == 0
    assert not (project.root / "ran").exists()


def test_the_exclude_setting_and_the_environment_before_it(anywhere, monkeypatch):
    anywhere.write(
        {"waybook.toml": codecs.BOM_UTF8 + b'exclude = ["gen/"]\r\n', "gen/x.py": CODE, "y.py": CODE}
    )
    assert indexed(anywhere) == ["y.py"]
    monkeypatch.setenv("WAYBOOK_EXCLUDE", "y.py, z.py")
    assert indexed(anywhere) == ["gen/x.py"]


@pytest.mark.parametrize(
    "text", ["exclude = [", 'store = "postgresql://x"', "workers = 0", 'exclude = ["!"]']
)
def test_bad_settings_are_refused(project, text):
    with pytest.raises(waybook.Invalid, match=r"waybook\.toml|exclude"):
        project.write({"waybook.toml": text}).open().status()


def test_an_empty_folder_is_fine(project):
    book = project.open()
    assert (book.index().files, book.code_stats().entities, book.code_search("x").entities) == (0, 0, [])


def test_what_is_skipped_is_listed_and_costs_nothing_else(project, monkeypatch):
    project.write(
        {
            "waybook.toml": "max_file_mb = 0.1",
            "good.py": CODE,
            "huge.py": CODE * 10_000,
            "bundle.js": "f();" * 10_000,
            "video.ts": bytes(500),
            "deep.py": "x = " + "[" * 50_000 + "\n" * 99 + "]" * 50_000,
            "locked.py": CODE,
            "Main.nim": "",
        }
    )
    (project.root / "dangling.py").symlink_to("nowhere.py")
    (project.root / "loop").symlink_to(".")
    os.mkfifo(project.root / "pipe.py")
    read_bytes = Path.read_bytes

    def refuse(path):  # permissions do not stop root, as which CI may run
        if path.name == "locked.py":
            raise PermissionError(13, "Permission denied")
        return read_bytes(path)

    monkeypatch.setattr(Path, "read_bytes", refuse)
    assert problems(project) == {
        "bundle.js": "skipped: minified",
        "dangling.py": "skipped: a link to no file inside the repository",
        "deep.py": "skipped: nested over 10,000 levels deep",
        "pipe.py": "skipped: not a regular file",
        "huge.py": "skipped: larger than 0.1 MB (the setting `max_file_mb`)",
        "locked.py": "skipped: cannot be read (Permission denied)",
        "video.ts": "skipped: not source code",
    }
    assert indexed(project) == ["good.py"]
    assert project.open().status().unsupported_files == {"Nim": 1}


@pytest.mark.parametrize("encoding", ["cp850", "shift_jis", "koi8-r"])
def test_a_coding_line_says_how_a_file_is_read(project, encoding):
    name = {"cp850": "größe", "shift_jis": "大きさ", "koi8-r": "размер"}[encoding]
    book = project.write({"a.py": f"# coding: {encoding}\ndef {name}(): ...\n".encode(encoding)}).open()
    assert book.read_source(name).text == f"def {name}(): ..."


def test_files_without_their_extra_get_one_line_of_advice(project, monkeypatch):
    monkeypatch.setattr(language, "_has_module", lambda name: False)
    book = project.write(
        {
            "R/unread.R": "f <- function() 1",
            "unread.r": "",
            "A.hs": "",
            "A.fs": "",
            "Makefile": "",
            "logo.png": "",
        }
    ).open()
    status = book.status()
    assert (status.files, status.unsupported_files) == (0, {"R": 2, "F#": 1, "Haskell": 1})
    assert status.other_files == {"no suffix": 1, ".png": 1}
    assert book.describe("status", {}, Page()).count("pip install '.[languages]'") == 1


def test_long_lines_of_data_are_not_taken_for_minified_code(project):
    book = project.write({"table.py": f"DATA = '{'x' * 50_000}'\ndef find(): ...\n"}).open()
    assert book.code_entity("find").line_start == 2
