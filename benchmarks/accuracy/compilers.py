"""Running the programs in oracles/, each with its pinned toolchain. Each prints a corpus's truth as JSON."""

from __future__ import annotations

import os
import shutil
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from programs import debian_program, make_environment, require_debian, run

ORACLES = Path(__file__).resolve().parent / "oracles"


def pyright(root: Path, package: str, dependencies: Sequence[str]) -> str:
    with tempfile.TemporaryDirectory() as folder:
        server = _npm_install(Path(folder), "pyright@1.1.390") / ".bin/pyright-langserver"
        python = make_environment(Path(folder, "venv"), dependencies)
        return run(sys.executable, ORACLES / "python", root, package, server, python)


def typescript(root: Path, dependencies: Sequence[str]) -> str:
    with tempfile.TemporaryDirectory() as folder:
        modules = _npm_install(Path(folder), "typescript@5.6.3", *dependencies)
        copy = shutil.copytree(root, Path(folder, "corpus"))
        return run("node", ORACLES / "oracle.cjs", copy, env={**os.environ, "NODE_PATH": str(modules)})


def libclang(
    root: Path, units: str, flags: Sequence[str], headers: Sequence[str] = (), skip: Sequence[str] = ()
) -> str:
    """`units` is a glob. `headers` are the Debian packages that they include from."""
    clang = ("python3-clang-16", "libclang1-16", "libclang-common-16-dev")
    require_debian(*(f"{package}=1:16.0.6*" for package in clang), *headers)
    files = sorted(
        path for path in root.glob(units) if path.suffix in (".c", ".cc") and path.name not in skip
    )
    includes = [f"-I{root}", f"-I{root}/include"]
    python = debian_program("python3-minimal", "python3")
    return run(python, ORACLES / "clang", root, *files, "--", *includes, *flags)


def javac(root: Path) -> str:
    require_debian("openjdk-17-jdk-headless=17.*")
    return run(debian_program("openjdk-17-jre-headless", "java"), ORACLES / "Oracle.java", root)


def go_types(root: Path, import_path: str) -> str:
    require_debian("golang-1.19-go=1.19.8*")
    go = debian_program("golang-1.19-go", "go")
    env = {**os.environ, "GO111MODULE": "off", "GOROOT": str(go.parents[1])}
    return run(go, "run", ORACLES / "oracle.go", import_path, root, env=env)


def rustc(root: Path) -> str:
    rust = ("rustc-web", "cargo-web", "rust-web-analyzer", "rust-web-src")
    require_debian(*(f"{package}=1.96.0*" for package in rust))
    path = f"{debian_program('rustc-web', 'rustc').parent}{os.pathsep}{os.environ['PATH']}"
    return run(sys.executable, ORACLES / "rust", root, env={**os.environ, "PATH": path})


def kotlinc(root: Path) -> str:
    """Sources under a `commonMain` are the shared ones of a multiplatform project."""
    home = Path(run("kotlin", "-e", 'print(System.getProperty("kotlin.home"))'))
    sources = sorted(
        str(path.relative_to(root)) for path in root.rglob("*") if path.suffix in (".kt", ".java")
    )
    common = ",".join(path for path in sources if "commonMain" in path)
    flags = ["-Xmulti-platform", f"-Xcommon-sources={common}"] if common else []
    libraries = os.pathsep.join(
        map(str, [*home.glob("lib/kotlinx-coroutines*"), *home.glob("lib/annotations*")])
    )
    with tempfile.TemporaryDirectory() as folder:
        plugin, out = Path(folder, "plugin"), Path(folder, "truth.json")
        run(
            "kotlinc", ORACLES / "Oracle.kt", "-nowarn", "-cp", home / "lib/kotlin-compiler.jar", "-d", plugin
        )
        (plugin / "META-INF/services").mkdir()
        (
            plugin / "META-INF/services/org.jetbrains.kotlin.compiler.plugin.CompilerPluginRegistrar"
        ).write_text("Oracle")
        flags += [
            f"-Xplugin={plugin}",
            "-language-version=2.0",
            "-nowarn",
            "-cp",
            libraries,
            "-d",
            f"{folder}/classes",
        ]
        run(
            "kotlinc",
            *sources,
            *flags,
            cwd=root,
            env={**os.environ, "ORACLE_OUT": str(out), "JAVA_OPTS": "-Xmx4g"},
        )
        return out.read_text(encoding="utf-8")


def scalac(root: Path) -> str:
    require_debian("scala=2.11.12*")
    sources = sorted(
        str(path.relative_to(root)) for path in root.rglob("*") if path.suffix in (".scala", ".java")
    )
    with tempfile.TemporaryDirectory() as folder:
        run("scalac", "-nobootcp", "-usejavacp", "-d", folder, ORACLES / "Oracle.scala")
        jars = os.pathsep.join(["/usr/share/scala-2.11/lib/*", folder])
        return run("java", "-Xss64m", "-cp", jars, "Oracle", *sources, cwd=root)


def dart_analyzer(root: Path) -> str:
    with tempfile.TemporaryDirectory() as folder:
        return run(sys.executable, ORACLES / "dart.py", shutil.copytree(root, Path(folder, "corpus")))


def _npm_install(folder: Path, *packages: str) -> Path:
    run("npm", "install", "--prefix", folder, "--ignore-scripts", "--no-audit", "--no-fund", *packages)
    return folder / "node_modules"
