"""The headers of the standard libraries, and the macros that each family of them can define.

The names are read from Debian's headers, clang's own and those of a newer HIP, in every branch and
along every include.
"""

import re
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain
from pathlib import Path

from gpudefs.preprocessor.libraries import HIP_WRAPPER
from gpudefs.releases import rules
from gpudefs.releases.release import NEWEST, Release
from tools.compilers import reference
from tools.hip_headers import INCLUDE_DIRECTORY
from tools.tables.common import literal, table

_INCLUDE = Path("/usr/include")
_C = """assert.h complex.h ctype.h errno.h fenv.h float.h inttypes.h iso646.h limits.h locale.h
    math.h setjmp.h signal.h stdalign.h stdarg.h stdatomic.h stdbit.h stdbool.h stdckdint.h stddef.h
    stdint.h stdio.h stdlib.h stdnoreturn.h string.h tgmath.h threads.h time.h uchar.h wchar.h
    wctype.h"""
# With the extensions of glibc that portable programs use.
_POSIX = """aio.h alloca.h arpa/inet.h byteswap.h cpio.h dirent.h dlfcn.h endian.h err.h execinfo.h
    fcntl.h features.h fnmatch.h ftw.h getopt.h glob.h grp.h iconv.h langinfo.h libgen.h malloc.h
    memory.h monetary.h mqueue.h net/if.h netdb.h netinet/in.h netinet/tcp.h nl_types.h poll.h
    pthread.h pwd.h regex.h sched.h search.h semaphore.h spawn.h strings.h sys/file.h sys/ioctl.h
    sys/ipc.h sys/mman.h sys/msg.h sys/param.h sys/prctl.h sys/resource.h sys/select.h sys/sem.h
    sys/shm.h sys/socket.h sys/stat.h sys/statvfs.h sys/syscall.h sys/sysinfo.h sys/time.h
    sys/times.h sys/types.h sys/uio.h sys/un.h sys/utsname.h sys/wait.h syslog.h tar.h termios.h
    unistd.h utime.h utmpx.h wordexp.h"""
# Debian's libstdc++ is older than these.
_NEWER_CXX = """debugging flat_map flat_set format generator hazard_pointer inplace_vector linalg
    mdspan print rcu stdfloat strstream text_encoding cxxabi.h"""
_INCLUDES = re.compile(r'^[ \t]*#[ \t]*include(?:_next)?[ \t]*[<"](.*?)[>"]', re.M)


def _resources(release: Release) -> Path:
    return Path(reference(release).run(["-print-resource-dir"]).stdout.strip(), "include")


def _named(word: str, headers: Iterable[str], directories: Sequence[Path]) -> set[str]:
    """The names after a directive."""
    names, seen = set(), set()
    pending = [directory / header for header in headers for directory in directories]
    while pending:
        path = pending.pop().resolve()
        if path not in seen and path.is_file():
            seen.add(path)
            text = path.read_text("latin-1")
            names.update(re.findall(rf"^[ \t]*#[ \t]*{word}[ \t]+(\w+)", text, re.M))
            for header in _INCLUDES.findall(text):
                pending += (directory / header for directory in (path.parent, *directories))
    return names


_defined = partial(_named, "define")


def _wrapped(names: Iterable[str]) -> tuple[str, ...]:
    return tuple(textwrap.wrap(" ".join(sorted(names)), 1000))


def _below(directory: Path, pattern: str) -> list[str]:
    return sorted(
        str(path.relative_to(directory)) for path in directory.glob(pattern) if path.is_file()
    )


def _hip_headers(*directories: Path) -> Iterator[str]:
    for directory in directories:
        if not (names := _below(directory, "hip/**/*")):
            raise SystemExit(f"{directory} has no HIP headers; run python -m tools.hip_headers")
        yield from (name for name in names if "nvidia" not in name)


def _wrapper_defines() -> str:
    """What every release's wrapper defines before it includes or tests anything more."""
    # AMD's compilers are run through comgr, with upstream's headers.
    upstream = (release for release in rules.HIP_WRAPPER_HEADER if release.is_upstream)
    texts = [(_resources(release) / HIP_WRAPPER).read_text() for release in upstream]
    starts = (re.findall(r"#define (__\w+__) __attribute__", text) for text in texts)
    return " ".join(sorted(set.intersection(*map(set, starts))))


def generate() -> str:
    own, (cxx,) = _resources(NEWEST), (_INCLUDE / "c++").iterdir()
    system = [own, _INCLUDE, _INCLUDE / "x86_64-linux-gnu"]
    every = [cxx, _INCLUDE / "x86_64-linux-gnu/c++" / cxx.name, *system]
    clangs = [name for name in _below(own, "*.h") if name in _C.split() or name.startswith("__std")]
    headers = {
        "c": _C.split(),
        "posix": _POSIX.split(),
        "c++": sorted(
            {*(name for name in _below(cxx, "*") if "." not in name), *_NEWER_CXX.split()}
        ),
        "intrinsics": [*_below(own, "*intrin.h"), "cpuid.h", "mm_malloc.h"],
    }
    every.append(INCLUDE_DIRECTORY)
    hip = [HIP_WRAPPER, *_hip_headers(_INCLUDE, INCLUDE_DIRECTORY)]
    rocprim = _below(_INCLUDE, "rocprim/**/*")
    undefined = _named("undef", chain(hip, rocprim, *headers.values()), every)
    names = {
        "clang": _defined(clangs, [own]),
        "c": _defined(headers["c"], system),
        "posix": _defined(headers["posix"], system),
        "c++": _defined(headers["c++"], every),
        "intrinsics": {
            n for n in _defined(headers["intrinsics"], [own]) if not n.startswith("_mm")
        },
        "hip": _defined(hip, every),
        "rocprim": _defined(rocprim, every),
    }
    earlier: set[str] = set()
    lines = {}
    for family, found in names.items():
        lines[family] = _wrapped(found - earlier)
        earlier |= found if family != "intrinsics" else set()
    return (
        table(
            "{family: headers}",
            "HEADERS: dict[str, str]",
            {f: " ".join(h) for f, h in headers.items()},
        )
        + table(
            "{family: names that no family before it has}",
            "NAMES: dict[str, tuple[str, ...]]",
            lines,
        )
        + table("What any of them undefines.", "UNDEFINED: tuple[str, ...]", _wrapped(undefined))
        + f"\nWRAPPER_DEFINES = {literal(_wrapper_defines())}\n"
    )
