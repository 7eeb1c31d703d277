"""Findings in the forms that a CI service shows on a pull request."""

import os
from collections import Counter
from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

import gpudefs
from gpudefs.cli.output import write_json, write_lines
from gpudefs.files.paths import from_repository_root

# GitHub rejects a whole upload if one result has no location, so this stands in for a file.
_NO_FILE = "command-line"
_MOST_RESULTS = 25_000
_LEVELS = ("error", "warning", "note")
_SARIF_ESCAPES = {ord("{"): "{{", ord("}"): "}}", ord("["): "\\[", ord("]"): "\\]"}


class Rule(NamedTuple):
    name: str
    summary: str
    description: str
    help: str


class Annotation(NamedTuple):
    """`file` is empty if it is about no file. `source` is the text of its line, if known."""

    file: str
    line: int
    rule: Rule
    level: str
    message: str
    source: str = ""


CANNOT_TELL = Rule(
    "cannot-tell",
    "gpudefs could not check this",
    "A file or a command could not be read or is not modelled, so it may have faults.",
    "The message names the cause, and the option that helps.",
)


def write_annotations(annotations: Sequence[Annotation], format: str) -> None:
    if format == "github":
        write_lines(map(_workflow_command, annotations))
        return
    kept = sorted(annotations, key=lambda each: _LEVELS.index(each.level))[:_MOST_RESULTS]
    rules = sorted({annotation.rule for annotation in kept})
    seen: Counter[str] = Counter()
    driver = {
        "name": "gpudefs",
        "version": gpudefs.__version__,
        "rules": list(map(_sarif_rule, rules)),
    }
    run = {"tool": {"driver": driver}, "results": [_sarif_result(a, rules, seen) for a in kept]}
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    write_json({"$schema": schema, "version": "2.1.0", "runs": [run]})


def _escaped(text: str, special: str = "") -> str:
    return "".join(f"%{ord(c):02X}" if c in f"%\r\n{special}" else c for c in text)


def _workflow_command(annotation: Annotation) -> str:
    place = ""
    if annotation.file:
        path = _escaped(from_repository_root(annotation.file), ":,")
        place = f"file={path},line={annotation.line},"
    level = "notice" if annotation.level == "note" else annotation.level
    return f"::{level} {place}title=gpudefs {annotation.rule.name}::{_escaped(annotation.message)}"


def _sarif_rule(rule: Rule) -> dict[str, object]:
    return {
        "id": rule.name,
        "shortDescription": {"text": rule.summary},
        "fullDescription": {"text": rule.description},
        "help": {"text": rule.help},
    }


def _sarif_result(
    annotation: Annotation, rules: list[Rule], seen: Counter[str]
) -> dict[str, object]:
    file, line, rule, level, message, source = annotation
    path = from_repository_root(file) if file else _NO_FILE
    uri = Path(path).as_uri() if os.path.isabs(path) else quote(os.fsencode(path))
    region = {"startLine": line, "startColumn": 1, "endLine": line, "endColumn": len(source) + 1}
    # It identifies the result from one run to the next, though its line may move.
    digest = sha256(ascii((uri, rule.name, source.strip() or message)).encode()).hexdigest()[:16]
    seen[digest] += 1
    # Bytes that are not UTF-8 have no place in JSON. Braces would be placeholders, brackets a link.
    text = message.encode("utf-8", "replace").decode().translate(_SARIF_ESCAPES)
    return {
        "ruleId": rule.name,
        "ruleIndex": rules.index(rule),
        "level": level,
        "message": {"text": text},
        "locations": [{"physicalLocation": {"artifactLocation": {"uri": uri}, "region": region}}],
        "partialFingerprints": {"gpudefs/v1": f"{digest}:{seen[digest]}"},
    }
