"""The real tools' answers, kept so that the tests need no tool.

A function marked `@recorded` asks a real tool and returns JSON data or observations. After
`replay()` it answers from `tests/recordings/` instead.

`python -m tools.recordings FILE` prints a recording as text. To review a change to one with git:

    git config diff.recording.textconv 'python -m tools.recordings'
"""

import argparse
import json
import lzma
from collections.abc import Callable, Iterator
from functools import cached_property, wraps
from pathlib import Path
from threading import Lock
from typing import Any

from gpudefs.checks.compiler import Observation, parse_dump
from gpudefs.macros.defines import Defines

DIRECTORY = Path(__file__).parents[1] / "tests/recordings"


class _Recording:
    """One function's answers, by its arguments as JSON.

    Each `#define` line is kept once, and a pass is a bit set of those lines.
    """

    def __init__(self, path: Path) -> None:
        self._path = path
        self._lock = Lock()
        self._has_grown = False

    @cached_property
    def _document(self) -> dict[str, dict]:
        if not self._path.exists():
            return {"lines": {}, "answers": {}}
        return json.loads(lzma.decompress(self._path.read_bytes()))

    def answer(self, key: str, ask: Callable[[], Any] | None) -> Any:
        with self._lock:
            answers = self._document["answers"]
        if key not in answers:
            if ask is None:
                raise LookupError("this is not recorded; run `python -m pytest --record`")
            fresh = ask()
            with self._lock:
                answers[key], self._has_grown = self._encode(fresh), True
                self.__dict__.pop("_macros", None)
        with self._lock:
            return self._decode(answers[key])

    def save(self) -> None:
        if self._has_grown:
            DIRECTORY.mkdir(exist_ok=True)
            self._path.write_bytes(lzma.compress(json.dumps(self._document).encode()))

    def as_text(self) -> Iterator[str]:
        for key, answer in sorted(self._document["answers"].items()):
            yield f"== {key}"
            yield from _lines_of(self._decode(answer))

    def _encode(self, value: Any) -> Any:
        if isinstance(value, Observation):
            return {"passes": list(map(self._bits, value.passes)), "error": value.first_error}
        return list(map(self._encode, value)) if isinstance(value, list | tuple) else value

    def _bits(self, macros: dict) -> str:
        position = self._document["lines"]
        lines = Defines(macros).render("dM").splitlines()
        return f"{sum(1 << position.setdefault(line, len(position)) for line in lines):x}"

    def _decode(self, value: Any) -> Any:
        if isinstance(value, dict) and value.keys() == {"passes", "error"}:
            return Observation(tuple(map(self._pass, value["passes"])), value["error"])
        return list(map(self._decode, value)) if isinstance(value, list) else value

    @cached_property
    def _macros(self) -> list[tuple]:
        return [next(iter(parse_dump(line).items())) for line in self._document["lines"]]

    def _pass(self, bits: str) -> dict:
        digits = reversed(f"{int(bits, 16):b}")
        return dict(m for m, digit in zip(self._macros, digits, strict=False) if digit == "1")


def _lines_of(answer: Any) -> Iterator[str]:
    if isinstance(answer, Observation):
        if answer.errors:
            yield f"rejected: {answer.errors}"
        for number, macros in enumerate(answer.passes, 1):
            yield f"-- pass {number}"
            yield from Defines(macros).render("dM").splitlines()
    elif isinstance(answer, list) and not all(isinstance(item, str | int) for item in answer):
        for item in answer:
            yield from _lines_of(item)
    else:
        yield answer if isinstance(answer, str) else json.dumps(answer)


class _Player:
    def __init__(self) -> None:
        self.recordings: list[_Recording] = []
        self.replays = self.records = False


_player = _Player()


def replay(*, record_missing: bool = False) -> None:
    _player.replays, _player.records = True, record_missing


def save() -> None:
    for recording in _player.recordings:
        recording.save()


def recorded(ask: Callable) -> Callable:
    """The function itself stays at hand as `.live`."""
    recording = _Recording(DIRECTORY / f"{ask.__name__}.json.xz")
    _player.recordings.append(recording)

    @wraps(ask)
    def answer(*args: Any) -> Any:
        if not _player.replays:
            return ask(*args)
        return recording.answer(json.dumps(args), (lambda: ask(*args)) if _player.records else None)

    answer.live = ask
    return answer


def main() -> None:
    parser = argparse.ArgumentParser(description="Print each question and answer of a recording.")
    parser.add_argument("file", type=Path, help=f"a file in {DIRECTORY.name}/")
    path = parser.parse_args().file
    if not path.is_file():
        parser.error(f"there is no file {path}")
    for line in _Recording(path).as_text():
        print(line.encode("utf-8", "backslashreplace").decode())


if __name__ == "__main__":
    main()
