"""Finding which flags earn a warning, with far fewer runs than there are flags."""

import re
from collections import ChainMap, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from random import Random
from typing import NamedTuple

from gpudefs.driver.warnings.severity import IGNORED, UNNAMED, UNUSED
from gpudefs.releases.release import Release
from tools.compilers import reference
from tools.tables.modes import COLOURS, Words
from tools.tables.warning_flags import Flag

# A flag that earns one of these is not looked at, so it bears on no other.
INERT = frozenset((UNUSED, IGNORED))
PLAN = "-###"
# Any compile uses this. If it is reported, some flag has changed what the driver does.
_CANARY = "-ferror-limit=77"
_ERROR = "<error>"
_MESSAGE = re.compile(r'^(?! ").*?(warning|error): (.*?)(?: \[-W([^]]*)\])?$', re.MULTILINE)
# A real build has its files, and gives its own paths to ROCm.
_MISSING_FILE = re.compile(
    "cannot find|[Nn]o such file|not found|does not exist|in read|linker name"
)
_STAND_IN = re.compile("'[^']*=rocm[^']*'")
_MOST_STRANGERS = 16


class Message(NamedTuple):
    warning: str
    text: str

    @property
    def names(self) -> set[str]:
        """What it quotes, less the spaces, which clang puts in as it likes."""
        quoted = (*re.findall("'(.*?)'", self.text), self.text.partition(": '")[0])
        return {text.replace(" ", "") for text in quoted}


def messages(release: Release, words: Sequence[str]) -> set[Message]:
    said = COLOURS.sub("", reference(release).run([*words, "-"]).stderr)
    return {
        Message((group or UNNAMED) if level == "warning" else _ERROR, text)
        for level, text, group in _MESSAGE.findall(said)
        if not _STAND_IN.search(text)
    }


class Memory:
    """What the trials of one release have shown so far."""

    def __init__(self, release: Release) -> None:
        self.release = release
        # A command for each warning that earns it, if all warnings are on.
        self.witnesses: dict[str, Words] = {}
        # Flags that change what the driver does; and with them, those that it has rejected.
        self.spoilers: set[Flag] = set()
        self.loners: set[Flag] = set()
        # The flags behind messages that do not name theirs.
        self.authors: defaultdict[str, set[Flag]] = defaultdict(set)


class Trial:
    """One command, to which flags are added."""

    def __init__(self, memory: Memory, base: Words) -> None:
        self._memory, self._base = memory, (*base, _CANARY)
        self._before = messages(memory.release, ("-Weverything", *self._base))

    @property
    def works(self) -> bool:
        return not any(message.warning == _ERROR for message in self._before)

    def _says(self, flags: Iterable[Flag]) -> set[Message]:
        words = (*self._base, *(word for flag in flags for word in flag.words))
        said = messages(self._memory.release, ("-Weverything", *words)) - self._before
        for warning in sorted({message.warning for message in said} - {_ERROR}):
            known = self._memory.witnesses.setdefault(warning, words)
            self._memory.witnesses[warning] = min(known, words, key=len)
        return said

    def together(self, flags: Iterable[Flag]) -> set[str]:
        return {message.warning for message in self._says(flags)} - {_ERROR}

    def rejects(self, flag: Flag) -> bool:
        said = self._says([flag])
        return any(name == _ERROR and not _MISSING_FILE.search(text) for name, text in said)

    def alone(self, flag: Flag) -> set[str]:
        found = set()
        for warning, text in self._says([flag]):
            self._memory.authors[text].add(flag)
            if _CANARY in text:
                self._memory.spoilers.add(flag)
            if warning == _ERROR or _CANARY in text:
                self._memory.loners.add(flag)
            if warning != _ERROR:
                found.add(warning)
            elif PLAN in self._base and not flag.has_rule and not _MISSING_FILE.search(text):
                found.add(UNNAMED)
        return found

    def _blamed(self, said: Iterable[Message], group: Sequence[Flag]) -> dict[Flag, set[str]]:
        if any(_CANARY in message.text for message in said):
            return {}
        written = {"".join(flag.words[start:]): flag for flag in group for start in (1, 0)}
        members, blamed = set(group), defaultdict(set)
        for message in said:
            named = {written[name] for name in message.names if name and name in written}
            for flag in named or members & self._memory.authors.get(message.text, set()):
                blamed[flag].add(message.warning)
        return blamed

    def suspects(self, groups: Iterable[Sequence[Flag]]) -> dict[Flag, Sequence[Flag]]:
        """The flags that are not quiet, each with the group in which it was not."""
        found, pending = {}, []
        for group in groups:
            found |= {flag: [flag] for flag in group if flag in self._memory.loners}
            pending.append([flag for flag in group if flag not in found])
        while pending:
            if not (group := pending.pop()) or not (said := self._says(group)):
                continue
            if blamed := group if len(group) == 1 else self._blamed(said, group):
                found |= dict.fromkeys(blamed, group)
                pending.append([flag for flag in group if flag not in blamed])
            else:
                pending += _halves(group)
        return found

    def inert(self, flags: Iterable[Flag]) -> dict[Flag, set[str]]:
        """Those that are unused or ignored with none beside them but their like."""
        found, pending = {}, [sorted(set(flags) - self._memory.spoilers)]
        while pending:
            if not (group := pending.pop()):
                continue
            said = self._says(group)
            blamed = self._blamed(said, group)
            is_spoiled = any(m.warning == _ERROR or _CANARY in m.text for m in said)
            if not is_spoiled:
                left = [flag for flag in group if flag in blamed and blamed[flag] <= INERT]
                found |= blamed if left == group else {}
                pending += [left] * (left != group)
            elif rejected := {flag for flag in blamed if _ERROR in blamed[flag]}:
                pending.append([flag for flag in group if flag not in rejected])
            elif len(group) > 1:
                pending += _halves(group)
        return found

    def survey(self, flags: Sequence[Flag], doubted: Collection[str]) -> dict[Flag, set[str]]:
        """The warnings that each flag earns alone.

        In a group, one flag may give another a use, or take it away. So the `doubted` keys, which
        are unused in some other command, are kept from their kin, and all is grouped twice.
        """
        likely = [flag for flag in flags if flag.key in doubted]
        found = self.inert(set(likely) - self._memory.loners)
        others = [flag for flag in flags if flag.key not in doubted]
        suspects = self.suspects(
            [*strangers(f for f in likely if f not in found), *self.mixed(others)]
        )
        quiet = [flag for flag in flags if flag not in found and flag not in suspects]
        suspects |= self.suspects(self.mixed(quiet, 40))
        found |= self.inert(suspects.keys() - self._memory.loners)
        confirmed = self.confirmed(found)
        return confirmed | self.each_alone((suspects | found).keys() - confirmed.keys())

    def confirmed(self, inert: Iterable[Flag]) -> dict[Flag, set[str]]:
        """Two flags may each leave the other unused, which small groups show up."""
        return dict(ChainMap(*map(self.inert, self.mixed(sorted(inert), 40))))

    def each_alone(self, flags: Iterable[Flag]) -> dict[Flag, set[str]]:
        return {flag: warnings for flag in sorted(flags) if (warnings := self.alone(flag))}

    def mixed(self, flags: Sequence[Flag], size: int = 80) -> list[Sequence[Flag]]:
        return chunks(Random(repr(self._base)).sample(flags, len(flags)), size)

    def rival(self, flag: Flag, group: Sequence[Flag]) -> tuple[Flag, Flag] | None:
        """For a flag that is not quiet in a group, it and the one that makes it so, in order."""
        others = [other for other in group if other != flag]
        while len(others) > 1:
            for half in _halves(others):
                members = [each for each in group if each == flag or each in half]
                if self._blamed(self._says(members), members).get(flag, set()) - {_ERROR}:
                    others = half
                    break
            else:
                return None
        pair = [each for each in group if each == flag or each in others]
        return (pair[0], pair[1]) if len(pair) == 2 else None


def chunks(flags: Sequence[Flag], size: int) -> list[Sequence[Flag]]:
    return [flags[start : start + size] for start in range(0, len(flags), size)]


def _halves(group: Sequence[Flag]) -> list[Sequence[Flag]]:
    return [group[: len(group) // 2], group[len(group) // 2 :]]


def plain_name(flag: Flag) -> str:
    return flag.key.replace("no-", "", 1).lstrip("-/")


def strangers(flags: Iterable[Flag]) -> Iterator[list[Flag]]:
    """Groups in which no two options start alike."""
    groups: list[dict[str, list[Flag]]] = []
    for flag in flags:
        stem = re.match("g|O|[^-=]*", plain_name(flag))[0]
        for group in groups:
            has_room = stem not in group and len(group) < _MOST_STRANGERS
            if has_room or (stem in group and group[stem][0].option == flag.option):
                break
        else:
            groups.append(group := {})
        group.setdefault(stem, []).append(flag)
    return ([flag for kin in group.values() for flag in kin] for group in groups)
