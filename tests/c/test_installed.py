"""The C library as its users get it: installed, and found through pkg-config."""

import os
import re
import subprocess
from pathlib import Path

import pytest

HERE = Path(__file__).parent
ROOT = HERE.parents[1]
EXAMPLE = ROOT / "examples/c/exchange.c"
DOC_PROGRAMS = [
    pytest.param(program, id=f"{page}-{number}")
    for page in ("c.md", "batches.md")
    for number, program in enumerate(
        re.findall(r"^```c\n(.*?)^```", (ROOT / "docs" / page).read_text(), re.M | re.S)
    )
]


def output(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


@pytest.fixture
def build(libdir, tmp_path):
    def build(source, *, static=False):
        linking = ["--static"] if static else []
        environment = {**os.environ, "PKG_CONFIG_PATH": str(libdir / "pkgconfig")}
        flags = output("pkg-config", *linking, "--cflags", "--libs", "liblanekem", env=environment)
        if static:
            flags = flags.replace("-llanekem", "-l:liblanekem.a")
        program = tmp_path / "program"
        strict = ["-std=c99", "-Wall", "-Wextra", "-Wpedantic", "-Werror", f"-Wl,-rpath,{libdir}"]
        output(os.environ["CC"], *strict, source, "-o", program, *flags.split())
        return program

    return build


@pytest.mark.parametrize("static", [False, True])
def test_the_example_runs(build, static):
    program = build(EXAMPLE, static=static)
    assert ("[liblanekem.so.0]" in output("readelf", "-d", program)) != static
    assert "the secrets agree" in output(program)
    assert output(program, "xwing").startswith("X-Wing: a 1216-byte public key")


def test_exactly_the_headers_functions_are_exported(libdir):
    header = re.sub(r"/\*.*?\*/", "", (ROOT / "include/lanekem.h").read_text(), flags=re.S)
    symbols = output(
        "nm", "-D", "--defined-only", "--format=just-symbols", libdir / "liblanekem.so"
    )
    assert set(symbols.split()) == set(re.findall(r"\b(lanekem_\w+)\(", header))


@pytest.mark.parametrize("source", DOC_PROGRAMS)
def test_the_manuals_programs_run(build, tmp_path, source):
    (tmp_path / "doc.c").write_text(source)
    output(build(tmp_path / "doc.c"))


@pytest.mark.parametrize("resource", ["random", "memory", "threads"])
def test_a_failing_system_gives_a_status(build, resource):
    assert output(build(HERE / "failing_system.c"), resource) == "survived\n"
