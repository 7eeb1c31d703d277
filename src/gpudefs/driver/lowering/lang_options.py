"""From a pass's flags to `LangOptions`, topic by topic, so that only new flags cost time."""

from collections.abc import Iterable
from functools import lru_cache

from gpudefs.driver.lowering import (
    code_generation,
    floating_point,
    language,
    microsoft,
    offload,
    unwinding,
)
from gpudefs.driver.lowering.topics import Topic
from gpudefs.driver.options.arguments import Arg, Args, Options
from gpudefs.driver.options.toolchain import Toolchain
from gpudefs.targets.options import LangOptions

TOPICS = (
    *language.TOPICS,
    offload.TOPIC,
    floating_point.TOPIC,
    microsoft.TOPIC,
    *code_generation.TOPICS,
    unwinding.TOPIC,
)
_TOPICS_OF: dict[str, list[Topic]] = {}
for _topic in TOPICS:
    for _name in _topic.names:
        _TOPICS_OF.setdefault(_name, []).append(_topic)

# Positions in `LangOptions`, and their values.
_Changes = list[tuple[int, object]]


def language_options(
    flags: Options, front_end: Options, toolchain: Toolchain, has_driver: bool = True
) -> LangOptions:
    """`flags` are the driver's. `front_end` are the options that the user gave the front end."""
    choosing: list[Arg] = []
    by_topic: dict[Topic, list[Arg]] = {}
    for arg in flags:
        if arg.name in language.CHOOSE_THE_STANDARD:
            choosing.append(arg)
        for topic in _TOPICS_OF.get(arg.name, ()):
            by_topic.setdefault(topic, []).append(arg)
    dialect = _dialect(tuple(choosing), front_end, toolchain, has_driver)
    values = dialect.defaults.copy()
    for topic, own in by_topic.items():
        for position, value in _changes(dialect, topic, tuple(own)):
            values[position] = value
    return LangOptions._make(values)


class _Dialect:
    """A standard in a tool chain, and what the topics come to with none of their own flags."""

    def __init__(
        self, choosing: Options, front_end: Options, toolchain: Toolchain, has_driver: bool
    ) -> None:
        self._choosing, self._front_end = choosing, front_end
        self._toolchain, self._has_driver = toolchain, has_driver
        lowered = language.lower_standard(Args(choosing), toolchain)
        self._standard = language.settle_standard(self._for_front_end(lowered), toolchain)
        self.by_default = {topic: self.read(topic, ()) for topic in TOPICS}
        self.defaults: list[object] = list(blank := LangOptions())
        for settled in self.by_default.values():
            for position, value in _differences(blank, settled):
                self.defaults[position] = value

    def read(self, topic: Topic, flags: Options) -> LangOptions:
        lowered = topic.lower(Args(self._choosing + flags), self._toolchain)
        return topic.settle(self._for_front_end(lowered), self._toolchain, self._standard)

    def _for_front_end(self, lowered: Iterable[Arg]) -> Args:
        return Args((*lowered, *self._front_end) if self._has_driver else self._front_end)


_dialect = lru_cache(maxsize=256)(_Dialect)


@lru_cache(maxsize=4096)
def _changes(dialect: _Dialect, topic: Topic, flags: Options) -> _Changes:
    return _differences(dialect.by_default[topic], dialect.read(topic, flags))


def _differences(old: LangOptions, new: LangOptions) -> _Changes:
    return [(position, value) for position, value in enumerate(new) if value != old[position]]
