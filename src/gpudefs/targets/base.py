"""`TargetInfo`: what every target can be asked."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping
from copy import copy
from importlib import import_module
from typing import TypeVar, cast

from attrs import evolve

from gpudefs.errors import FeatureError, GpudefsError, quote
from gpudefs.gpus.target_id import TargetID
from gpudefs.macros.agreement import derived_macros
from gpudefs.macros.defines import Defines, layered
from gpudefs.macros.layer import NO_MACROS
from gpudefs.macros.macro import MacroBuilder
from gpudefs.releases import rules
from gpudefs.releases.release import Release
from gpudefs.releases.spans import words_for
from gpudefs.releases.versions import ClangArgument, release_of
from gpudefs.targets.layout import FloatFormat, TypeLayout, adjusted, under_host
from gpudefs.targets.options import IEEE, CodeGenOptions, LangOptions, TargetOptions
from gpudefs.targets.triple import Triple, parse_triple

Fact = TypeVar("Fact")

# {arch: (module, class)}. The subclasses import this module, so they are imported on first use.
_CLASSES = {
    "aarch64": ("aarch64", "AArch64TargetInfo"),
    "amdgcn": ("amdgcn", "AMDGCNTargetInfo"),
    "r600": ("r600", "R600TargetInfo"),
    "spirv64": ("spirv", "SPIRV64AMDGCNTargetInfo"),
    "x86_64": ("x86", "X86_64TargetInfo"),
}


class TargetInfo(ABC):
    """One target as one clang release sees it. Make one with `TargetInfo.create`."""

    def __init__(self, triple: Triple, options: TargetOptions, release: Release) -> None:
        self.triple = triple
        self.options = options
        self.release = release
        self.cpu = ""
        self._written = signed_features(options.features)
        self._lang: LangOptions | None = None
        self.aux_target: TargetInfo | None = None

    @staticmethod
    def create(options: TargetOptions, *, clang: ClangArgument = None) -> "TargetInfo":
        """The subclass for the options' triple, with their CPU and features applied."""
        release = release_of(clang)
        triple = parse_triple(options.triple, release)
        target = _class_for(triple.arch)(triple, options, release)
        if options.cpu and not target.set_cpu(options.cpu):
            raise target._unknown_cpu(options.cpu)
        target._check_features(target._written)
        return target

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.triple} {self.cpu or 'no CPU'}, {self.release}>"

    @abstractmethod
    def valid_cpu_list(self) -> tuple[str, ...]:
        """The names that clang lists when it is given an unknown one."""

    def is_valid_cpu_name(self, name: str) -> bool:
        """Whether `set_cpu` would take the name."""
        return name in self.valid_cpu_list()

    def set_cpu(self, name: str) -> bool:
        """Select a CPU. An invalid name gives False and changes nothing."""
        if not self.is_valid_cpu_name(name):
            return False
        self.cpu = name
        return True

    @abstractmethod
    def _unknown_cpu(self, name: str) -> GpudefsError: ...

    def init_feature_map(
        self, cpu: str | None = None, features: Iterable[str] | None = None
    ) -> dict[str, bool]:
        """A CPU's default features with the written ones applied; by default the target's own."""
        written = self._written if features is None else signed_features(features)
        target = self._with_cpu(cpu)
        target._check_features(written)
        return dict(sorted(target._feature_map(written).items()))

    def handle_target_features(self, features: Iterable[str]) -> tuple[str, ...]:
        """Adopt signed features, and return the list that clang writes in the IR."""
        written = signed_features(features)
        self._check_features(written)
        self._written = written
        return self._ir_features(written)

    def adjust_target_options(
        self, codegen: CodeGenOptions, options: TargetOptions
    ) -> TargetOptions:
        """New options with the IR's features and the effective f32 denormal mode."""
        target = self._with_cpu(options.cpu or None)
        written = signed_features(options.features)
        target._check_features(written)
        mode, with_denormals = target._denormals(codegen, written)
        return evolve(options, features=target._ir_features(with_denormals), denormal_mode_f32=mode)

    def _with_cpu(self, cpu: str | None) -> "TargetInfo":
        if cpu is None or cpu == self.cpu:
            return self
        return TargetInfo.create(evolve(self.options, cpu=cpu, features=()), clang=self.release)

    def _check_features(self, written: Mapping[str, bool]) -> None:  # noqa: B027 - most take any
        """Raise if the target cannot have these features."""

    def _feature_map(self, written: Mapping[str, bool]) -> dict[str, bool]:
        return dict(written)

    def _ir_features(self, written: Mapping[str, bool]) -> tuple[str, ...]:
        return spell_features(self._feature_map(written))

    def _denormals(
        self, codegen: CodeGenOptions, written: Mapping[str, bool]
    ) -> tuple[str, Mapping[str, bool]]:
        return codegen.denormal_mode_f32 or IEEE, written

    def get_target_defines(self, lang: LangOptions) -> Defines:
        """The macros that are this target's own, as opposed to those derived from its types."""
        if self.release.has_variants:
            variants = [variant.get_target_defines(lang) for variant in self._variants()]
            return derived_macros(variants, self.release)
        out = MacroBuilder()
        self._define_macros(lang, out)
        return layered(NO_MACROS, out)

    def _variants(self) -> Iterator["TargetInfo"]:
        """A copy of the target for each variant of its release."""
        for release in self.release.variants:
            variant = copy(self)
            variant._set_release(release)
            yield variant

    def _set_release(self, release: Release) -> None:
        self.release = release
        self.set_cpu(self.cpu)

    @abstractmethod
    def _define_macros(self, lang: LangOptions, out: MacroBuilder) -> None: ...

    def adjust(self, lang: LangOptions) -> None:
        """Let a language change the types, as OpenCL and -fshort-wchar do."""
        self._lang = lang

    def set_aux_target(self, aux: "TargetInfo") -> None:
        """Name the other side of an offload compile. A device then has its host's types."""
        self.aux_target = aux

    @abstractmethod
    def own_layout(self) -> TypeLayout:
        """The types before any language or host changes them."""

    @property
    def layout(self) -> TypeLayout:
        """The types, with `adjust` and `set_aux_target` applied."""
        return self.layout_for(self._lang, self.aux_target)

    def layout_for(self, lang: LangOptions | None, aux: "TargetInfo | None") -> TypeLayout:
        """The types that it would have after `adjust(lang)` and `set_aux_target(aux)`."""
        layout = self.own_layout()
        if aux and self.triple.is_gpu:
            layout = self._under_host(layout, aux)
        return adjusted(layout, lang, self.max_pointer_width) if lang else layout

    def layout_as_aux(self, other: TypeLayout) -> TypeLayout:
        """The types that its macros show in a pass for the other side, whose types are `other`."""
        return self.own_layout()

    def _under_host(self, own: TypeLayout, host: "TargetInfo") -> TypeLayout:
        return under_host(own, host.own_layout())

    def _of_layout(self, fact: Callable[[TypeLayout], Fact]) -> Fact:
        """The variants of a derived release may differ in the layout, and agree on one fact."""
        found = {fact(variant.layout) for variant in self._variants()}
        return found.pop() if len(found) == 1 else fact(self.layout)

    @property
    def pointer_width(self) -> int:
        return self._of_layout(lambda layout: layout.pointer_width)

    @property
    def max_pointer_width(self) -> int:
        return 64

    @property
    def long_width(self) -> int:
        return self._of_layout(lambda layout: layout.long_width)

    @property
    def long_double_width(self) -> int:
        return self._of_layout(lambda layout: layout.long_double_width)

    @property
    def long_double_format(self) -> FloatFormat:
        return self._of_layout(lambda layout: layout.long_double_format)

    def hardware_interference_sizes(self) -> tuple[int, int] | None:
        """(destructive, constructive) in bytes; None in a release that has no such notion."""
        known = self.release in rules.INTERFERENCE_SIZES
        return self.own_layout().interference_sizes if known else None

    @property
    def data_layout(self) -> str:
        from gpudefs._tables.features import DATA_LAYOUTS

        key = self.triple.arch if self.triple.is_gpu else f"{self.triple.arch}-{self.triple.os}"
        return words_for(DATA_LAYOUTS[key], self.release)[0]

    @property
    def target_id(self) -> TargetID | None:
        """The GPU with the target-ID features that are set; None for a host, or with no GPU."""
        return None

    @property
    def has_hip_image_support(self) -> bool:
        return True

    @property
    def opencl_profile(self) -> str:
        """The target's column in the table of OpenCL extensions."""
        return self.triple.arch

    def supported_opencl_extensions(self) -> frozenset[str]:
        """The extensions and optional features that it supports, in any OpenCL version."""
        return supported_extensions(self.opencl_profile, self.release)

    def has_builtin(self, name: str) -> bool | None:
        """`__has_builtin` for a `__builtin_amdgcn_*` name; None where gpudefs cannot tell."""
        from gpudefs.targets.builtins import has_builtin

        if self.release.is_newer_than_references:
            return None
        answers = {
            has_builtin(name, variant._builtin_profile(), variant.release, variant._gpu_reference())
            for variant in self._variants()
        }
        return answers.pop() if len(answers) == 1 else None

    def _gpu_reference(self) -> Release:
        """The reference compiler that says which builtins this target's GPU has."""
        return self.release.neighbours[0]

    def _builtin_profile(self) -> str | None:
        """The target's label in the table of builtins. A host has those of its device."""
        if self.aux_target is None or not (self._lang is None or self._lang.hip):
            return "no GPU"
        return "spirv-host" if self.aux_target.triple.arch == "spirv64" else "host"


def _class_for(arch: str) -> type[TargetInfo]:
    module, name = _CLASSES[arch]
    return cast(type[TargetInfo], getattr(import_module(f"gpudefs.targets.{module}"), name))


def supported_extensions(profile: str, release: Release) -> frozenset[str]:
    from gpudefs._tables.opencl import SUPPORTED

    return frozenset(name for name, row in SUPPORTED.items() if profile in words_for(row, release))


def signed_features(features: Iterable[str]) -> dict[str, bool]:
    """Signed names as a map, in the order in which each was last written."""
    written: dict[str, bool] = {}
    for feature in features:
        if feature[:1] not in ("+", "-"):
            raise FeatureError(f"the feature {quote(feature)} needs a sign, '+' or '-', before it")
        written.pop(feature[1:], None)
        written[feature[1:]] = feature[0] == "+"
    return written


def spell_features(features: Mapping[str, bool]) -> tuple[str, ...]:
    return tuple(sorted(("+" if on else "-") + name for name, on in features.items()))
