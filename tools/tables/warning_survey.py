"""Which flags are tried for warnings, where, and beside what."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import pairwise, permutations

from gpudefs.driver.options import spellings
from gpudefs.driver.options.parsing import parse_arguments
from gpudefs.driver.options.support import ANY_VALUE, CLANG_CL
from gpudefs.driver.options.toolchain import HIP, OPENMP
from gpudefs.driver.warnings.flags import LINKS, NO_OFFLOAD, ON_GPU, OTHER_OS, on_host
from gpudefs.driver.warnings.severity import UNNAMED, UNUSED
from gpudefs.releases.release import Release
from tools.compilers import in_parallel
from tools.tables.modes import Words
from tools.tables.warning_flags import (
    Flag,
    commands,
    flags_for,
    front_end_flags,
    host_cpus,
    is_direct,
)
from tools.tables.warning_trials import INERT, PLAN, Memory, Trial, chunks, plain_name

_LANGUAGES = ("-xc++", "-xcl", "-xclcpp", "-xassembler-with-cpp")
_IGNORED_HERE = "option-ignored"
# What may give an unused flag a use, or end another warning of it. Any other is not counted.
_USERS = {
    UNUSED: (
        *(
            LINKS,
            "-E",
            "-M",
            "-MM",
            "-MD",
            "-MMD",
            "-g",
            "-O2",
            "-fopenmp",
            "-fgpu-rdc",
            "-fmodules",
        ),
        *("-flto", "-flto=thin", "-ftime-trace", "-fxray-instrument", "--coverage"),
        *("-fprofile-instr-generate", "-fprofile-generate", "-fstack-protector-strong"),
        *("-fstack-protector", "-fopenmp=libomp", "-fprofile-arcs"),
        *(f"-fsanitize={name}" for name in ("address", "undefined", "memory", "thread")),
        "-Xarch_host -fsanitize=address",
    ),
    _IGNORED_HERE: ("-g", "-fno-gpu-sanitize"),
}
_PLAIN = "-c"
# On one side by itself, only these are tried.
_USERS_ON_A_SIDE = (LINKS, "-E", "-M", "-MD", "-MMD", "-g")
# Each flag is tried with each action and in each language.
_ACTIONS = (LINKS, *(name for name in spellings.STOP_BEFORE_LINKING if name != _PLAIN))
_SIDES_WITH_ACTIONS = ("linux/device", "linux/host", "openmp/device", "openmp/host")
# In these modes, which stand for their like, it is also tried beside what many builds have.
_COMMON_MODES = {"linux/both": HIP, "amdgcn": NO_OFFLOAD, "openmp/both": OPENMP}
_COMPANIONS = """--no-offloadlib --no-offload-inc -emit-llvm -fgpu-rdc -ffast-math -save-temps=*
    -flto -g -O2 -fopenmp -fno-exceptions -fno-rtti -fPIC -fno-pic -ffreestanding -nostdinc
    -nostdinc++ -nostdlib -static -fno-integrated-as --offload-new-driver --no-offload-new-driver
    -MD -fms-extensions -std=*""".split()
# The newest standard that all releases have.
_WORDS = {"-std=*": "-std=c++2a"}
_FLOATING_POINT = (
    r"-f(no-)?(fast-math|unsafe-math|finite-math|honor-|associative|reciprocal|signed-zeros|approx"
    r"|trapping|rounding|cx-)|-ffp-(model|contract|exception)|-fdenormal-fp-math=|-fcomplex-arith"
    r"|-Ofast|-cl-fast-relaxed"
)
# A mode and a setting in which any two flags of a family are tried, if one matches the last.
_FAMILIES = (
    ("amdgcn", _PLAIN, _FLOATING_POINT, "fast|unsafe|=|cx-"),
    ("linux/device", _PLAIN, _FLOATING_POINT, "fast|unsafe|=|cx-"),
    ("amdgcn", "-xcl", "-cl-", "="),
    ("r600" + OTHER_OS, _PLAIN, "-f(no-)?(pi|PI)", ""),
    (CLANG_CL, _PLAIN, "[-/](EH|GX|fp:)", ""),
    (CLANG_CL, _PLAIN, "[-/](std|ansi)", "ansi|="),
)
_ONLY_PAIRED_IN_CL = (
    Flag("-ansi", ("/clang:-ansi",)),
    Flag("-std=*", ("/clang:-std=c++17",)),
    *(Flag(f"{prefix}EH*", (f"{prefix}EHc-",)) for prefix in "/-"),
)
_KIN = 12

# A mode and a setting.
_Place = tuple[str, str]


def _is_whole(mode: str) -> bool:
    return mode.endswith("/both") or ("/" not in mode and mode != CLANG_CL)


def _has_actions(mode: str) -> bool:
    return _is_whole(mode) or mode in _SIDES_WITH_ACTIONS


def _command(base: Words, setting: str = _PLAIN) -> Words:
    if setting == LINKS:
        return (*base, PLAN)
    return (*base, *setting.split(), *["-c"] * (setting not in spellings.STOP_BEFORE_LINKING), PLAN)


def unused_somewhere(release: Release) -> Iterator[str]:
    memory = Memory(release)
    for mode in sorted(commands(release).keys() & {"linux/both", "bare", CLANG_CL}):
        trial, flags = Trial(memory, _command(commands(release)[mode])), flags_for(mode, release)
        yield from (flag.key for flag in trial.inert(trial.suspects(trial.mixed(flags))))


class Survey:
    """All the trials of one release."""

    def __init__(self, release: Release, doubted: Collection[str]) -> None:
        self.memory, self._release = Memory(release), release
        self._commands = commands(release)
        self._cured: set[tuple[str, Flag]] = set()
        self._trials: dict[_Place, Trial] = {}
        self._settled: set[tuple[_Place, str]] = set()
        self.loud = {
            (mode, _PLAIN): self._trial(mode).survey(flags_for(mode, release), doubted)
            for mode in self._commands
        }
        for mode in filter(_has_actions, self._commands):
            quiet = self._quiet(mode)
            for setting in self._settings(mode):
                if (trial := self._trial(mode, setting)).works:
                    suspects = trial.suspects(trial.mixed(quiet))
                    self.loud[mode, setting] = {}
                    self.settle((mode, setting), {flag.key for flag in suspects})

    def _trial(self, mode: str, setting: str = _PLAIN) -> Trial:
        if (mode, setting) not in self._trials:
            by_key = {f.key: f.words[0] for f in flags_for(mode, self._release) if f.key == setting}
            command = _command(self._commands[mode], (by_key | _WORDS).get(setting, setting))
            self._trials[mode, setting] = Trial(self.memory, command)
        return self._trials[mode, setting]

    def _settings(self, mode: str) -> list[str]:
        quiet = {flag.key for flag in self._quiet(mode)} if mode in _COMMON_MODES else ()
        return [*_ACTIONS, *self._languages(mode), *(key for key in _COMPANIONS if key in quiet)]

    def _languages(self, mode: str) -> Sequence[str]:
        return _LANGUAGES if is_direct(mode) else _LANGUAGES[:1] * mode.startswith("openmp")

    def _quiet(self, mode: str) -> list[Flag]:
        loud = {flag.key for flag in self.loud[mode, _PLAIN]}
        return [flag for flag in flags_for(mode, self._release) if flag.key not in loud]

    def facts(self, place: _Place) -> set[tuple[str, str]]:
        """Each key with each of its warnings."""
        return {(flag.key, name) for flag, names in self.loud[place].items() for name in names}

    def has(self, mode: str) -> set[str]:
        return {flag.key for flag in flags_for(mode, self._release)}

    def settle(self, place: _Place, keys: set[str]) -> bool:
        """Try some flags by themselves, and say whether any had not been."""
        (mode, setting), loud = place, self.loud[place]
        keys = {key for key in keys if (place, key) not in self._settled}
        self._settled.update((place, key) for key in keys)
        if setting != _PLAIN:
            self.settle((mode, _PLAIN), keys)
        plain, trial = self._trial(mode), self._trial(*place)
        for flag in (flag for flag in flags_for(mode, self._release) if flag.key in keys):
            if setting == _PLAIN:
                loud[flag] = trial.alone(flag)
            else:
                loud[flag] = trial.together([flag]) - self.loud[mode, _PLAIN].get(flag, set())
                if setting in _ACTIONS and trial.rejects(flag) and not plain.rejects(flag):
                    loud[flag].add(UNNAMED)
            if not loud[flag]:
                del loud[flag]
        return bool(keys)

    def alone(self) -> Iterator[tuple[str, tuple[str, ...], str]]:
        """Each key, its warning with what ends that, and the mode."""
        for mode in self._commands:
            users = self._users(mode)
            for flag, warnings in self.loud[mode, _PLAIN].items():
                # The GPU decides on this one, so it has a rule.
                has_rule = flag.key == "-fsanitize=address" and not is_direct(mode)
                for warning in warnings - {_IGNORED_HERE} if has_rule else warnings:
                    yield flag.key, (warning, *users[flag, warning]), mode
        yield from self._in_front_ends()

    def _users(self, mode: str) -> dict[tuple[Flag, str], list[str]]:
        found = defaultdict(list)
        for warning, users in _USERS.items():
            loud = {flag for flag, names in self.loud[mode, _PLAIN].items() if warning in names}
            is_side = mode.endswith(("/device", "/host"))
            tried = [u for u in users if _is_whole(mode) or (is_side and u in _USERS_ON_A_SIDE)]
            tried += self._languages(mode) if warning == UNUSED else ()
            for user in tried if loud else ():
                if self._trial(mode, user).works:
                    for flag in self._cured_by(user, mode, warning, loud - self.memory.spoilers):
                        found[flag, warning].append(user)
        return found

    def _cured_by(self, user: str, mode: str, warning: str, loud: set[Flag]) -> list[Flag]:
        """A cure that was seen with the flag alone needs only a group's word in other modes."""
        trial = self._trial(mode, user)
        left = trial.inert(loud) if warning in INERT else {}
        hopeful = sorted(loud - (trial.confirmed(left) if user in _LANGUAGES else left).keys())
        seen = [flag for flag in hopeful if warning in INERT and (user, flag) in self._cured]
        sure = set(seen) - trial.suspects(trial.mixed(seen, _KIN)).keys()
        cured = [flag for flag in hopeful if flag in sure or warning not in trial.alone(flag)]
        self._cured.update((user, flag) for flag in cured)
        # What the user itself earns is there before the flag is added.
        return [flag for flag in cured if " ".join(flag.words) != user]

    def _in_front_ends(self) -> Iterator[tuple[str, tuple[str, ...], str]]:
        places = [("amdgcn", "-xc++"), ("amdgcn", "-xcl"), ("linux/device", "-xhip")]
        hosts = [(f"{kind}/host", "-xhip") for kind in ("linux", "windows", "aarch64")]
        for mode, language in (*places, *hosts):
            action = (language, "-nogpulib", "-nocudainc", "-Qunused-arguments", "-E")
            trial = Trial(self.memory, (*self._commands[mode], *action))
            flags = [flag for flag in self._quiet(mode) if not _is_by_kind(flag)]
            flags += front_end_flags(self._release) if "/" in mode else ()
            side = on_host(mode.partition("/")[0]) if mode.endswith("host") else ON_GPU
            # Of these, a later one hides an earlier one.
            suspects = {flag for flag in flags if re.match(_FLOATING_POINT, flag.key)}
            suspects.update(host_cpus(self._release) if mode.startswith("linux") else ())
            suspects.update(
                trial.suspects([*trial.mixed(flags, 50), *trial.mixed(flags[::-1], 50)])
            )
            for flag, warnings in trial.each_alone(suspects).items():
                yield from ((flag.key, (warning,), side) for warning in warnings)

    def pairs(self) -> Iterator[tuple[str, str, str, str]]:
        """Two keys in their order, the warning that neither earns alone, and where."""
        for mode, setting in (place for place in self.loud if place[1] != _PLAIN):
            where = _COMMON_MODES[mode] if setting in _COMPANIONS else mode
            for key, warning in self.facts((mode, setting)):
                yield setting, key, warning, where
                if setting.startswith("-") and setting not in _LANGUAGES:
                    yield key, setting, warning, where
        for mode in filter(_has_actions, self._commands):
            bare = Trial(self.memory, (*self._commands[mode], PLAN))
            stops = [
                Flag(word, (word,)) for word in (*spellings.STOP_BEFORE_LINKING, "-MD", "-MMD")
            ]
            for fact in _each_pair(bare, permutations(stops, 2)):
                yield *fact, mode
        yield from ((*fact, ANY_VALUE) for fact in (*self._beside_kin(), *self._in_families()))

    def _beside_kin(self) -> Iterator[tuple[str, str, str]]:
        for mode in ("linux/both", "amdgcn"):
            trial, quiet = self._trial(mode), sorted(self._quiet(mode), key=plain_name)
            for order in (quiet, quiet[::-1]):
                for flag, group in trial.suspects(chunks(order, _KIN)).items():
                    if pair := trial.rival(flag, group):
                        yield from _each_pair(trial, [pair, pair[::-1]])

    def _in_families(self) -> Iterator[tuple[str, str, str]]:
        for mode, setting, family, leaders in _FAMILIES:
            if mode in self._commands:
                flags = [*flags_for(mode, self._release), *_ONLY_PAIRED_IN_CL * (mode == CLANG_CL)]
                members = [flag for flag in flags if re.match(family, flag.key)]
                pairs = permutations(members, 2)
                led = (pair for pair in pairs if any(re.search(leaders, f.key) for f in pair))
                yield from _each_pair(self._trial(mode, setting), led)


def reconcile(surveys: Sequence[Survey]) -> None:
    """Groups can mislead, so a flag is tried alone wherever two releases in a row differ on it."""
    while True:
        wanted: dict[Survey, dict[_Place, set[str]]] = {s: defaultdict(set) for s in surveys}
        for older, newer in pairwise(surveys):
            for place in (place for place in older.loud if place in newer.loud):
                keys = {key for key, _ in older.facts(place) ^ newer.facts(place)}
                for survey in (older, newer):
                    wanted[survey][place] |= keys & survey.has(place[0])

        def settle(survey: Survey, wanted=wanted) -> bool:
            return any([survey.settle(*item) for item in wanted[survey].items()])  # noqa: C419

        if not any(in_parallel(settle, surveys)):
            return


def _each_pair(trial: Trial, pairs: Iterable[Sequence[Flag]]) -> Iterator[tuple[str, str, str]]:
    for first, second in pairs:
        if warnings := trial.together([first, second]):
            warnings -= trial.together([first]) | trial.together([second])
            yield from ((first.key, second.key, warning) for warning in warnings)


def _is_by_kind(flag: Flag) -> bool:
    return parse_arguments(flag.words)[0].name in spellings.HARMLESS_BY_KIND
