"""The commands that gpudefs is compared with clang on. A suite yields `(release, words)`."""

from collections.abc import Callable, Iterator
from functools import cache
from random import Random

from gpudefs._tables import opencl, x86
from gpudefs._tables.flags import KNOWN
from gpudefs._tables.gpus import SUBARCHES
from gpudefs._tables.standards import CL_STD_VALUES, STANDARDS
from gpudefs._tables.warnings import GROUPS
from gpudefs.checks.configurations import direct_command, gpu_commands, hip_command
from gpudefs.driver.options.parsing import option_table, parse_arguments
from gpudefs.gpus.lookup import GPU, name_index
from gpudefs.gpus.target_id import id_features
from gpudefs.releases import rules
from gpudefs.releases.release import NEWEST, REFERENCES, Release
from gpudefs.releases.spans import span, words_for
from gpudefs.targets.triple import AMDHSA, SPIRV
from tools import flag_samples
from tools.compilers import BLANK_SOURCES, HIPSTDPAR_PATHS, reference
from tools.corners import any_corner
from tools.tables.common import listed_flags

Case = tuple[Release, list[str]]

EVERY_RELEASE = REFERENCES
_LANGUAGES = ("c", "c++", "cl", "clcpp", "assembler-with-cpp")
_TRIPLES = {
    "amdgcn": (AMDHSA, "amdgcn-amd-amdpal", "amdgcn-mesa-mesa3d", "amdgcn", "amdgpu-amd-amdhsa"),
    "r600": ("r600", "r600-mesa-mesa3d"),
}
_EVERY_NAME = {name: gpu.arch for gpu in GPU for name in (gpu.value, *gpu.aliases)}
_HOSTS = ("x86_64-pc-windows-msvc", "aarch64-unknown-linux-gnu", "x86_64-linux-gnu")
# With these clang prints something else than macros, or stops before it has any.
_NO_COMPILE = tuple(
    """-print --print -dump -ccc --help -help --version -### -gen-reproducer -fdriver-only -M
    --dep""".split()
)
_SIDES = ("--cuda-device-only", "--cuda-host-only")


def every_gpu(release: Release) -> Iterator[list[str]]:
    """The names of all releases, so that what a release rejects is compared too."""
    for name, arch in _EVERY_NAME.items():
        yield from gpu_commands(name, arch)


def every_standard(release: Release) -> Iterator[list[str]]:
    flags = [
        *(f"-std={name}" for name in STANDARDS),
        *(f"-cl-std={name}" for name in CL_STD_VALUES),
    ]
    targets = [
        (triple, name) for triple in _TRIPLES["amdgcn"] for name in ("gfx803", "gfx1010", "")
    ]
    targets += [(triple, name) for triple in _TRIPLES["r600"] for name in ("cypress", "rv770", "")]
    for triple, name in targets:
        yield from (direct_command(name, language, triple) for language in _LANGUAGES)
    for triple in (AMDHSA, "amdgcn-amd-amdpal", "amdgcn-mesa-mesa3d", "amdgcn", "r600"):
        for turn, flag in enumerate(flags):
            name = (
                ("cayman", "rv770")[turn % 2]
                if triple == "r600"
                else ("gfx900", "gfx1010", "tahiti")[turn % 3]
            )
            languages = _LANGUAGES if triple == AMDHSA else [_language_of(flag)]
            yield from ([*direct_command(name, language, triple), flag] for language in languages)
    yield from ([*hip_command("gfx906"), flag] for flag in flags)
    yield from (
        direct_command("", "c", f"{arch}-amd-amdhsa") for arch in SUBARCHES if release is NEWEST
    )


def every_host(release: Release) -> Iterator[list[str]]:
    """Each x86 CPU, each feature turned on, and each turned off on a CPU that has most of them."""
    base = [*hip_command(""), "--cuda-host-only"]
    cpus = [cpu for cpu, where in x86.CPUS.items() if release in span(where)]
    richest = max(cpus, key=lambda cpu: len(words_for(x86.CPU_FEATURES[cpu], release)))
    yield from ([*base, f"-march={cpu}"] for cpu in cpus)
    for flag in x86.FLAGS:
        if release in span(KNOWN[flag]):
            yield [*base, *[f"-march={richest}"] * flag.startswith("-mno-"), flag]


def _language_of(standard_flag: str) -> str:
    value = standard_flag.partition("=")[2].lower()
    return "cl" if value.startswith("cl") else "c++" if "++" in value else "c"


def _target_id(random: Random, release: Release, arch: str) -> str:
    index = name_index(release, arch)
    if random.random() < 0.04:
        name = random.choice(list(_EVERY_NAME))
        return name + random.choice(("", "", ":xnack+", ":sramecc-", ":xnack", ":xnack+:xnack-"))
    name = random.choice(list(index))
    features = list(id_features(index[name], release))
    chosen = random.sample(features, random.randint(0, len(features)))
    return name + "".join(f":{feature}{random.choice('+-')}" for feature in chosen)


def _mostly_known(random: Random, release: Release, releases_of: dict[str, str]) -> str:
    """A command that clang rejects tests little, so few name what the release lacks."""
    known = [name for name, where in releases_of.items() if release in span(where)]
    return random.choice(known if known and random.random() < 0.93 else list(releases_of))


def _standard(random: Random, release: Release, language: str) -> list[str]:
    if random.random() < 0.45:
        return []
    if language == "clcpp" or (language == "cl" and random.random() < 0.8):
        return [f"-cl-std={_mostly_known(random, release, CL_STD_VALUES)}"]
    wanted = {"hip": "c++", "assembler-with-cpp": "c"}.get(language, language)
    fitting = {
        name: ",".join(row.values())
        for name, row in STANDARDS.items()
        if _language_of(f"-std={name}") == wanted or random.random() < 0.005
    }
    return [f"-std={_mostly_known(random, release, fitting)}"]


def core_configuration(random: Random, release: Release) -> list[str]:
    if random.random() < 0.4:
        name = _target_id(random, release, "amdgcn") if random.random() < 0.9 else ""
        side = random.choice(([], *([flag] for flag in _SIDES)))
        return [*hip_command(name), *side, *_standard(random, release, "hip")]
    arch = "r600" if random.random() < 0.2 else "amdgcn"
    triple = random.choice((_TRIPLES[arch][0], *_TRIPLES[arch]))
    if triple.startswith("amdgpu"):
        spelled = {
            name: row[0]
            for name, row in SUBARCHES.items()
            if name == "amdgpu" or random.random() < 0.01
        }
        triple = f"{_mostly_known(random, release, {**spelled, 'amdgcn': '10+'})}-amd-amdhsa"
    name = _target_id(random, release, arch) if random.random() < 0.9 else ""
    language = random.choice(_LANGUAGES)
    return [*direct_command(name, language, triple), *_standard(random, release, language)]


def _wider_configuration(random: Random, release: Release) -> list[str]:
    """A core configuration, or one with another host, SPIR-V or OpenMP offload."""
    roll = random.random()
    if roll < 0.2:
        words = [
            *hip_command(_target_id(random, release, "amdgcn")),
            f"--target={random.choice(_HOSTS)}",
        ]
    elif roll < 0.24 and release in rules.SPIRV_TARGET:
        words = random.choice(
            (
                [*hip_command("amdgcnspirv"), f"--target={random.choice(_HOSTS)}"],
                direct_command("", random.choice(_LANGUAGES), SPIRV),
            )
        )
    elif roll < 0.34 and release in rules.OPENMP_OFFLOAD:
        gpu = random.choice([gpu for gpu in GPU if gpu.arch == "amdgcn" and gpu.names_in(release)])
        xnack = ":xnack+" * ("xnack" in id_features(gpu, release) and random.random() < 0.5)
        words = ["-x", random.choice(("c", "c++")), "-fopenmp", f"--offload-arch={gpu}{xnack}"]
        words += [f"--target={_HOSTS[1]}"] * (random.random() < 0.25)
    else:
        return core_configuration(random, release)
    return words + random.choice(([], [], *([flag] for flag in _SIDES)))


def _modelled_flags(random: Random, release: Release, base: list[str], count: int) -> list[str]:
    is_openmp = "-fopenmp" in base
    is_offload = is_openmp or "hip" in base
    has_x86 = is_offload and not any("aarch64" in word for word in base)
    families = [*flag_samples.GENERAL, *flag_samples.HIP * (1 + ("hip" in base))]
    families += [flag_samples.OPENMP] * (
        not is_openmp and not any("spirv" in word for word in base)
    )
    # Flags of one family bear on each other, so a command keeps to a few families.
    chosen = random.choices(families, k=random.choice((1, 2, 5)))
    # Most flags of the fast-math family show only against -ffast-math.
    words = (
        ["-ffast-math"]
        if count > 1 and "-ffast-math" in chosen[0] and random.random() < 0.5
        else []
    )
    for _ in range(count - len(words)):
        roll = random.random()
        if roll < (0.2 if has_x86 else 0.01):
            flag = _x86_flag(random, release, has_x86)
        elif roll < 0.28 and is_offload:
            arch = _target_id(random, release, "amdgcn") if not is_openmp else "gfx908"
            usable = release in rules.ARCH_LISTS or random.random() < 0.2
            flag = random.choice(flag_samples.ARCHES if usable else flag_samples.ARCHES[:1]).format(
                arch
            )
        elif roll < 0.05:
            names = random.choices(
                [*opencl.OPTIONAL, *["all", "cl_khr_fp64"] * 20], k=random.randint(1, 3)
            )
            flag = (
                random.choice(("", "-Xclang "))
                + "-cl-ext="
                + ",".join(random.choice("+-") + n for n in names)
            )
        else:
            family = random.choice(chosen)
            flag = _mostly_known(
                random, release, {sample: _releases_knowing(sample) for sample in family}
            )
        parts = flag_samples.words(flag)
        if (
            len(parts) == 1
            and is_offload
            and "arch=" not in flag
            and "--" not in flag
            and random.random() < 0.08
        ):
            parts.insert(0, random.choice(("-Xarch_device", "-Xarch_host", "-Xarch_gfx906")))
        words += parts
    return words


def _releases_knowing(sample: str) -> str:
    return KNOWN.get(parse_arguments(flag_samples.words(sample))[0].spelling, "")


def _x86_flag(random: Random, release: Release, with_cpus: bool) -> str:
    if with_cpus and random.random() < 0.35:
        return f"-march={_mostly_known(random, release, x86.CPUS)}"
    return _mostly_known(random, release, {flag: KNOWN.get(flag, "") for flag in x86.FLAGS})


@cache
def _listed(release: Release) -> list[list[str]]:
    """Each flag that clang lists, or its forms with the values that clang lists for it."""
    forms = []
    for flag in listed_flags(release):
        shape = option_table("gcc").get(flag, ("",))[0]
        if shape == "flag" and not flag.startswith(_NO_COMPILE):
            forms.append([flag])
        elif flag.endswith("=") and shape == "joined":
            values = reference(release).run([f"--autocomplete={flag}"]).stdout.split()
            forms += [[flag + value for value in values]] if values and values[0][0] != "-" else []
    return forms


def _with_modelled_flags(random: Random, release: Release) -> list[str]:
    base = _wider_configuration(random, release)
    return base + _modelled_flags(random, release, base, random.randint(1, 5))


def _with_listed_flag(random: Random, release: Release) -> list[str]:
    base = _wider_configuration(random, release)
    flags = _modelled_flags(random, release, base, random.randint(0, 2))
    last = random.choice(random.choice(_listed(release)))
    return [*base, *flags, *HIPSTDPAR_PATHS * (last == "--hipstdpar"), last]


def _with_fatal_warnings(random: Random, release: Release) -> list[str]:
    """A command of any other suite under -Werror, with flags that may earn a warning or end it."""
    makers = (_wider_configuration, _with_modelled_flags, _with_listed_flag, any_corner)
    while "hipcc" in (words := random.choice(makers)(random, release)):
        pass
    if "--driver-mode=cl" in words:
        return [*words, "/WX", "-c"]
    for _ in range(random.choice((0, 0, 1, 2, 3))):
        if random.random() < 0.8:
            words += flag_samples.words(random.choice(flag_samples.WARNINGS))
        else:
            form = random.choice(("-W", "-Wno-", "-Werror=", "-Wno-error="))
            words.append(form + random.choice([name for name in GROUPS if name[-1:] not in "="]))
    action = random.choice((*["-c"] * 8, "-E", "-S", "-fsyntax-only", BLANK_SOURCES[0]))
    return ["-Werror", *words, action]


EXHAUSTIVE: dict[str, Callable[[Release], Iterator[list[str]]]] = {
    "gpus": every_gpu,
    "standards": every_standard,
    "hosts": every_host,
}
RANDOM: dict[str, Callable[[Random, Release], list[str]]] = {
    "core": core_configuration,
    "flags": _with_modelled_flags,
    "listed": _with_listed_flag,
    "corners": any_corner,
    "werror": _with_fatal_warnings,
}


def cases(
    suite: str, seed: int, count: int, releases: tuple[Release, ...] = EVERY_RELEASE
) -> list[Case]:
    """`count` random cases; of an exhaustive suite a sample, or all of it if `count` is 0."""
    random = Random(f"{suite} {seed}")
    if suite in RANDOM:
        return [(r, RANDOM[suite](random, r)) for r in random.choices(releases, k=count)]
    every = [(release, words) for release in releases for words in EXHAUSTIVE[suite](release)]
    return random.sample(every, min(count, len(every))) if count else every
