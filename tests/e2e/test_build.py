"""quarrel build: recipes, variants, patches, archives and the cache."""
import functools
import hashlib
import http.server
import pathlib
import shutil
import subprocess
import threading

import pytest

from repository import Repository

MAKEFILE = "engine: main.c\n\t$(CC) main.c -o engine\n"
CMAKE = "cmake_minimum_required(VERSION 3.13)\nproject(engine C)\nadd_executable(engine main.c)\n"
RECIPE = """[recipe]
program = engine
default = plain
[steps]
write = printf '#!/bin/sh\\necho %s\\n' "$(cat subject)$FLAGS" >engine; chmod +x engine
check = test ! -e broken
[variant plain]
[variant left]
FLAGS = -l
[variant right]
FLAGS = -r
[variant never]
FLAGS = -n
excludes = left
"""


def source(greeting):
    return (f'#include <stdio.h>\nint main(void) {{\n    puts("{greeting}");\n'
            '#ifdef __OPTIMIZE__\n    puts("optimized");\n#endif\n}\n')


def output_of(program):
    return subprocess.check_output([program], text=True).strip()


@pytest.fixture
def build(quarrel):
    return functools.partial(quarrel, "build", "--cache", "the caché")


@pytest.fixture
def repo(tmp_path):
    (tmp_path / "own.ini").write_text(RECIPE)
    return Repository(tmp_path / "it's a repo")


def test_builds_a_revision_and_leaves_the_work_tree_alone(build, repo):
    repo.commit("one", Makefile=MAKEFILE, **{"main.c": source("first")})
    repo.commit("two", **{"main.c": source("second")})
    (repo.folder / "main.c").write_text("work in progress")
    before = repo.snapshot()

    def run(*arguments):
        return output_of(build("--repo", repo.folder, *arguments).stdout.strip())

    assert run() == "second"
    assert run("HEAD~1", "--variant", "optimized") == "first\noptimized"
    assert "Building" not in build("--repo", repo.folder).stderr
    assert repo.snapshot() == before


def test_cmake_and_a_patch(build, repo, tmp_path):
    repo.commit("one", **{"CMakeLists.txt": CMAKE, "main.c": source("plain")})
    (repo.folder / "main.c").write_text(source("patched"))
    (tmp_path / "fix.diff").write_text(repo.run("diff"))
    program = build("--repo", repo.folder, "--patch", "fix.diff").stdout.strip()
    assert output_of(program) == "patched"
    (tmp_path / "fix.diff").write_text(repo.run("diff", "-R"))
    assert "step 'patch'" in build("--repo", repo.folder, "--patch", "fix.diff", status=2).stderr


def test_variants(build, repo):
    repo.commit("v")
    own = functools.partial(build, "--repo", repo.folder, "--recipe", "own.ini", "--variant")
    assert output_of(own("right, left").stdout.strip()) == "v-l -r"
    assert "do not go together" in own("left,never", status=2).stderr
    assert "it has plain, left, right, never" in own("fast", status=2).stderr
    drawn = {output_of(own("random", "--seed", seed).stdout.strip()) for seed in range(16)}
    assert len(drawn) > 3 and not any("-l" in text and "-n" in text for text in drawn)


def test_a_recipe_saved_on_windows_is_the_same_recipe(build, repo, tmp_path):
    repo.commit("v")
    clean = build("--repo", repo.folder, "--recipe", "own.ini").stdout
    (tmp_path / "own.ini").write_text("\ufeff" + RECIPE.replace("\n", " \r\n\r\n"))
    assert build("--repo", repo.folder, "--recipe", "own.ini").stdout == clean
    (tmp_path / "own.ini").write_text(RECIPE.replace("program", "porgram"))
    assert "'porgram'" in build("--repo", repo.folder, "--recipe", "own.ini", status=2).stderr


def test_failures_are_remembered_unless_the_machine_is_at_fault(build, repo, tmp_path):
    repo.commit("v", broken="")
    own = functools.partial(build, "--repo", repo.folder, "--recipe", "own.ini", status=2)
    assert "Building" in own().stderr
    again = own().stderr
    assert "Building" not in again and "step 'check'" in again and "--retry" in again
    assert "Building" in own("--retry").stderr

    (tmp_path / "own.ini").write_text(RECIPE.replace("test !", "no-such-compiler"))
    assert "Building" in own().stderr and "Building" in own().stderr


def test_the_least_recently_used_builds_make_room(build, repo, tmp_path):
    (tmp_path / "own.ini").write_text(RECIPE.replace("test ! -e broken", "seq 150000 >ballast"))
    for subject in "abc":
        repo.commit(subject)
    small = ("--repo", repo.folder, "--recipe", "own.ini", "--cache-size", "2.8M")
    paths = [pathlib.Path(build(*small, repo.id(subject)).stdout.strip()) for subject in "abac"]
    assert [path.exists() for path in paths] == [True, False, True, True]


def test_two_processes_share_one_build(quarrel, repo, tmp_path):
    repo.commit("v")
    (tmp_path / "own.ini").write_text(RECIPE.replace("test ! -e broken", "sleep 0.3"))
    both = [quarrel.start("build", "--repo", repo.folder, "--recipe", "own.ini", "--cache", "cache")
            for _ in range(2)]
    said = "".join(process.communicate()[0] for process in both)
    assert said.count("Building") == 1 and said.count("/tree/engine\n") == 2


@pytest.mark.parametrize("system, scheme", [("git", ""), ("hg", "hg+")])
def test_a_url_is_mirrored_and_followed(build, repo, tmp_path, system, scheme):
    repo = Repository(tmp_path / "upstream", system)
    for subject in "first", "second":
        repo.commit(subject)
        built = build("--repo", scheme + repo.folder.as_uri(), "--recipe", "own.ini")
        assert output_of(built.stdout.strip()) == subject


@pytest.fixture
def server(tmp_path):
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as listener:
        threading.Thread(target=listener.serve_forever, args=(0.01,)).start()
        yield f"http://127.0.0.1:{listener.server_port}"
        listener.shutdown()


def test_prebuilt_shells_are_verified(build, tmp_path, server, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    (tmp_path / "duk-2").mkdir()
    shutil.copy(shutil.which("duk"), tmp_path / "duk-2")
    shutil.make_archive(tmp_path / "shell", "gztar", tmp_path, "duk-2")
    checksum = hashlib.sha256((tmp_path / "shell.tar.gz").read_bytes()).hexdigest()
    (tmp_path / "SUMS").write_text(f"{'1' * 64}  other.zip\r\n{checksum} *shell.tar.gz\r\n")

    wrong = build("--archive", "shell.tar.gz", "--sha256", "0" * 64, status=2)
    assert checksum in wrong.stderr and not list(tmp_path.glob("the caché/builds/*"))
    gone = build("--archive", f"{server}/gone.zip?key=secret", "--sha256", checksum, status=2)
    assert "404" in gone.stderr and "secret" not in gone.stderr
    program = build("--archive", f"{server}/shell.tar.gz", "--sha256", f"{server}/SUMS").stdout
    assert subprocess.check_output([program.strip(), "-e", "print(6 * 7)"]) == b"42\n"


@pytest.mark.parametrize("arguments, message", [
    (["--repo", "missing"], "missing is not a folder"),
    (["--repo", "it's a repo", "--recipe", "own.ini", "nope"], "cannot find the revision 'nope'"),
    (["--repo", "it's a repo"], "give a --recipe"),
    (["--repo", "it's a repo", "--recipe", "ninja"], "there is no recipe 'ninja'"),
    (["--archive", "shell.zip"], "--sha256"),
])
def test_mistakes_get_one_line(build, repo, arguments, message):
    repo.commit("v")
    said = build(*arguments, status=2).stderr
    assert message in said and said.count("\n") == 1
