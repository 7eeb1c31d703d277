"""The examples in the README and the docs are run, and what the docs list is held to the code."""

import doctest
import re
import shlex
import shutil
from pathlib import Path

import pytest

import gpudefs
from gpudefs.driver.options import spellings
from gpudefs.releases.release import REFERENCE_BUILDS

ROOT = Path(__file__).parents[1]
PAGES = {path.name: path for path in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")))}


def text(page):
    return PAGES[page].read_text(encoding="utf-8")


def blocks(language):
    return [
        (page, block)
        for page in PAGES
        for block in re.findall(rf"```{language}\n(.*?)```", text(page), re.DOTALL)
    ]


@pytest.fixture(autouse=True)
def files(write):
    """The examples run as if from a checkout."""
    write(".vscode/settings.json", "{}")
    shutil.copytree(ROOT / "examples", "examples")


@pytest.mark.parametrize("page", [page for page in PAGES if ">>> " in text(page)])
def test_python_sessions(page):
    failed, attempted = doctest.testfile(str(PAGES[page]), module_relative=False, encoding="utf-8")
    assert (failed, attempted > 0) == (0, True)


SESSIONS = [
    session
    for _, block in blocks("console")
    for session in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", block, re.MULTILINE)
]


@pytest.mark.parametrize(("command", "shown"), SESSIONS, ids=[command for command, _ in SESSIONS])
def test_console_sessions(run, command, shown):
    _, out, err = run(*shlex.split(command)[1:])
    assert doctest.OutputChecker().check_output(shown, out, doctest.ELLIPSIS), out + err


@pytest.mark.parametrize(
    "command", [c for _, block in blocks("sh") for c in re.findall("gpudefs (.*)", block)]
)
def test_recipes(run, command):
    assert run(*shlex.split(command)).status == 0


@pytest.mark.parametrize(
    "source", [block for _, block in blocks("python") if "def test_" in block], ids=lambda _: ""
)
def test_pytest_examples(pytester, source):
    shutil.copytree(ROOT / "examples", pytester.path / "examples", dirs_exist_ok=True)
    assert pytester.runpytest_subprocess(pytester.makepyfile(source)).ret == 0


@pytest.mark.parametrize("page", PAGES)
def test_links(page):
    for target, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", text(page)):
        path = PAGES[page].parent / target if target else PAGES[page]
        assert path.exists()
        if anchor:
            headings = re.findall("^#+ (.*)", path.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in headings
            ]


def test_the_coverage_page_lists_every_modelled_flag_and_build():
    page = text("coverage.md")
    listed = {flag.partition("=")[0] for flag in re.findall("`(-[^` ]*)`", page)}
    levels = (*spellings.DEBUG_FLAGS, *spellings.NO_DEBUG_FLAGS)
    stems = {flag.partition("=")[0] for flag in spellings.MODELLED.difference(levels)}
    assert {stem for stem in stems if not {stem, stem.replace("no-", "", 1)} & listed} == set()
    assert all(build in page for build in REFERENCE_BUILDS.values())


def test_every_format_and_error_is_in_the_docs():
    assert [name for name in gpudefs.FORMATS if f"| `{name}` |" not in text("formats.md")] == []
    assert [
        name for name in gpudefs.__all__ if name.endswith("Error") and name not in text("api.md")
    ] == []
