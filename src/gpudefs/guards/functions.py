"""What the head of a function says about when the compiler emits it."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from gpudefs.guards.outline import PARENTHESES, Block, BlockKind, flattened, outward
from gpudefs.preprocessor.scanner import Directive, identifiers

# Gives the `#define` of a name.
Definitions = Callable[[str], Sequence[Directive]]

_COMPILERS_ATTRIBUTE = re.compile(
    r"__(?:global|device|host|(?:force|no)?inline|launch_bounds|attribute|restrict|always_inline"
    r"|const|shared|constant)__"
)
_MACRO_NAME = re.compile(
    rf"\b(?:_*[A-Z][A-Z0-9_]{{2,}}|(?!{_COMPILERS_ATTRIBUTE.pattern})__\w+__)\b"
)
_KERNEL = re.compile(r"\b(?:__global__|__kernel|kernel\s+void|amdgpu_kernel)\b|\(\s*\(\s*global\b")
_DEVICE = re.compile(r"\b(?:__device__|constexpr)\b|[(,]\s*device\s*[,)]")
_EMITTED_IF_USED = re.compile(r"\b(?:static|constexpr|consteval|\w*inline\w*)\b")
_TARGET_ATTRIBUTE = re.compile(r'\b_*target_*\s*\(\s*"')
_CLASS_NAME = re.compile(r"\b(?:struct|class|union)\b[\w\s]*?(\w+)\s*(?:final\b|:(?!:)|$)")
_SPECIALIZED_FOR_A_TAG = re.compile(r"template\s*<\s*>\s*(?:struct|class)\s+\w+\s*<[\w:]+::(\w+)>")
_DEEPEST_MACRO = 3


class Function(NamedTuple):
    """`name` is what other code mentions to use it: for a member of a template, the class.

    A whole class is described as one too, since its uses are followed in the same way.
    """

    name: str
    is_kernel: bool
    is_device: bool
    is_template: bool
    # The compiler emits it even if nothing calls it.
    is_external: bool
    # A mention of `name` may be of something else, or need not be a call.
    is_indirect: bool
    # A macro in its head is not known, and may make it any of the above.
    has_unknown_macro: bool
    has_target_attribute: bool
    # It returns a value, or has a parameter that is a reference and not const.
    has_result: bool
    parameters: frozenset[str]
    # In a specialization such as `Op<Kind::dot4>`: the enumerator, which any use must mention.
    tag: str = ""

    @property
    def is_host_only(self) -> bool:
        return not (self.is_kernel or self.is_device or self.has_unknown_macro)


def describe_function(block: Block, definitions: Definitions) -> Function:
    if block.kind is BlockKind.CLASS:
        return _describe_class(block)
    before_parameters = flattened(block.head).partition(PARENTHESES)[0]
    found = re.search(r"(\w+)\s*$", before_parameters)
    is_operator = "operator" in identifiers(before_parameters)
    name = "operator" if is_operator else found[1] if found else ""
    macros = _macros_before_name(block, before_parameters, definitions)
    expanded, has_unknown_macro = _expanded(macros, definitions)
    attributes = f"{block.head} {expanded}"
    specifiers = f"{before_parameters} {expanded}"

    outer = list(outward(block.parent))
    classes = [each for each in outer if each.kind is BlockKind.CLASS]
    class_templates = [each for each in classes if "template" in each.head]
    is_in_class_template = bool(class_templates) or bool(
        re.search(r">\s*::\s*\w+\s*\(", block.head)
    )
    is_template = is_in_class_template or "template" in specifiers or "auto" in _parameters(block)
    is_anonymous = any(re.search(r"\bnamespace\s*$", each.head) for each in outer)
    is_indirect = is_in_class_template or not name or name == "operator"
    if classes and is_indirect:
        name = class_name((class_templates or classes)[-1]) or name
    is_local = bool(classes or is_anonymous or _EMITTED_IF_USED.search(specifiers))
    is_kernel = _KERNEL.search(attributes) is not None
    return Function(
        name,
        is_kernel=is_kernel,
        is_device=_DEVICE.search(attributes) is not None,
        is_template=is_template,
        is_external=not (is_local or is_template or has_unknown_macro),
        is_indirect=is_indirect,
        has_unknown_macro=has_unknown_macro,
        has_target_attribute=_TARGET_ATTRIBUTE.search(attributes) is not None,
        has_result=not (is_kernel or has_unknown_macro) and _has_result(block, specifiers),
        parameters=_parameters(block),
    )


def _describe_class(block: Block) -> Function:
    """A class inside a class template is used through that."""
    templates = [b for b in outward(block) if b.kind is BlockKind.CLASS and "template" in b.head]
    outermost = templates[-1] if templates else block
    tag = _SPECIALIZED_FOR_A_TAG.search(outermost.head)
    return Function(
        class_name(outermost),
        is_kernel=False,
        is_device=True,
        is_template=bool(templates),
        is_external=False,
        is_indirect=True,
        has_unknown_macro=False,
        has_target_attribute=False,
        has_result=False,
        parameters=frozenset(),
        tag=tag[1] if tag else "",
    )


def class_name(block: Block) -> str:
    found = _CLASS_NAME.search(flattened(block.head).strip())
    return found[1] if found else ""


def _macros_before_name(
    block: Block, before_parameters: str, definitions: Definitions
) -> list[str]:
    """The words in a function's head that may be macros for its attributes."""
    *words, name = re.findall(r"\w+", before_parameters) or [""]
    heads = " ".join(each.head for each in outward(block) if "template" in each.head)
    template_parameters = identifiers(heads)
    macros = [
        word
        for word in words
        if not _COMPILERS_ATTRIBUTE.fullmatch(word)
        and (
            definitions(word)
            or (_MACRO_NAME.fullmatch(word) and ("_" in word or word not in template_parameters))
        )
    ]
    # Those with arguments, such as KERNEL(256), are not in `before_parameters`.
    up_to_name = re.split(rf"\b{name}\b", block.head)[0]
    return macros + re.findall(r"\b([A-Z][A-Z0-9_]+)\s*\(", up_to_name)


def _has_result(block: Block, specifiers: str) -> bool:
    listed = block.head[block.head.rfind("(") :].split(",")
    has_output = any("&" in each and "const" not in each for each in listed)
    return has_output or not re.search(r"\bvoid\b(?!\s*\*)", specifiers)


def _parameters(block: Block) -> frozenset[str]:
    """The last word of each parameter, and `auto` if one has it."""
    listed = block.head[block.head.rfind("(") :]
    return frozenset(re.findall(r"\bauto\b|\w+(?=\s*[,)\[])", listed))


def _expanded(macros: Sequence[str], definitions: Definitions) -> tuple[str, bool]:
    """All the texts that some macros may have, and whether one has none or several."""
    texts: list[str] = []
    is_unknown = False
    for _ in range(_DEEPEST_MACRO):
        found = [set(map(_body, definitions(name))) for name in macros]
        is_unknown |= any(len(each) != 1 for each in found)
        # A macro with whole declarations in it stands before the function, and is no part of it.
        added = " ".join(text for each in found for text in each if not re.search("[{;]", text))
        texts.append(added)
        macros = _MACRO_NAME.findall(added)
    return " ".join(texts), is_unknown or bool(macros)


def _body(define: Directive) -> str:
    """Its text without its parameters, which would look like more macros."""
    if isinstance(define.definition, str):
        return define.definition
    parameters, body = define.definition
    return re.sub(r"\w+", lambda word: "0" if word[0] in parameters else word[0], body)
