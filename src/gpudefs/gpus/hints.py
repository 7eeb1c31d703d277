"""What people write where a GPU's name belongs, and what they may have meant."""

import re
from collections.abc import Collection

from gpudefs.errors import did_you_mean

_LONGEST_NAME = 64
# From AMD's "GPU hardware specifications", ROCm/TheRock and LLVM's AMDGPUUsage, in lower case with
# no spaces.
_PRODUCTS = {
    "gfx701": "w8100 w9100 s9150 s9170",
    "gfx702": "r9290 r9290x r390 r390x",
    "gfx704": "hd7790 hd8770",
    "gfx802": "r9285 r9380 r9385",
    "gfx803": "mi6 mi8 r9nano r9fury r9furyx s9300x2 rx460 rx470 rx480",
    "gfx805": "s7100 s7150 w7100",
    "gfx900": "mi25 rxvega56 rxvega64",
    "gfx906": "mi50 mi60 vii",
    "gfx908": "mi100",
    "gfx90a": "mi200 mi210 mi250 mi250x",
    "gfx942": "mi300 mi300a mi300x mi308x mi325x",
    "gfx950": "mi350 mi350x mi355x",
    "gfx1010": "rx5600m rx5700 rx5700xt",
    "gfx1011": "v520",
    "gfx1012": "rx5500 rx5500xt w5500",
    "gfx1030": "rx6800 rx6800xt rx6900xt rx6950xt w6800 v620",
    "gfx1031": "rx6700 rx6700xt rx6750xt",
    "gfx1032": "rx6600 rx6600xt rx6650xt w6600",
    "gfx1034": "rx6500xt",
    "gfx1035": "680m",
    "gfx1100": "rx7900xtx rx7900xt rx7900gre w7800 w7900",
    "gfx1101": "rx7700 rx7700xt rx7800xt w7700 v710",
    "gfx1102": "rx7600 rx7600xt rx7700s",
    "gfx1103": "780m",
    "gfx1150": "890m",
    "gfx1151": "8060s",
    "gfx1152": "860m",
    "gfx1200": "rx9060 rx9060xt",
    "gfx1201": "rx9070 rx9070xt rx9070gre r9700",
    "gfx1250": "mi450 mi450x mi455x",
}
_BRANDS = r"(?:(?:amd|ati|radeon|instinct|firepro|pro|ai)(?:\(tm\)|\u2122)?[ -]+)"
# A product's name, which may be several words.
PRODUCT = (
    rf"(?i)(?<![\w:-])(?:{_BRANDS}*(?:(?:rx|mi|r9|hd|navi)[ -]?(?:vega ?)?[0-9]+|[wvs][0-9]{{3}})"
    rf"\w*(?: (?:xtx|xt|gre)\b)?|{_BRANDS}+(?:vii|(?:r9 |[a-z])?[0-9]+\w*|r9 \w+)(?: graphics)?)"
)


def gpu_of_product(name: str) -> str | None:
    """The GPU in a product such as "AMD Instinct MI300X", if that is a known one."""
    product = re.sub(rf"{_BRANDS}|graphics|[ -]", "", name[:_LONGEST_NAME].lower())
    return next((gpu for gpu, products in _PRODUCTS.items() if product in products.split()), None)


def explain_wrong_name(entry: str) -> str | None:
    """What an entry is, if it is one of the things that people take for a GPU's name."""
    if len(entry) <= _LONGEST_NAME and re.fullmatch(PRODUCT, entry):
        gpu = gpu_of_product(entry)
        return "is a product name; write " + (
            repr(gpu) if gpu else "the gfx name that rocminfo prints"
        )
    if re.search(r"[\s,;]", entry):
        return "is a list; give one GPU"
    if len(entry) > _LONGEST_NAME:
        return None
    if entry == "native":
        return "depends on the machine; name each GPU"
    if entry in ("all", "default"):
        return "depends on the project; name each GPU"
    if version := re.fullmatch(
        r"([0-9]{1,2})\.([0-9])\.([0-9]{1,2})|([0-9]{1,2})([0-9]{2})([0-9]{2})", entry
    ):
        major, minor, step = (int(part) for part in version.groups() if part)
        return f"is a runtime's version number; write 'gfx{major}{minor:x}{step:x}'"
    if decimal := re.fullmatch(r"gfx(9[0-9])(1[0-5])", entry):
        return f"has its stepping in decimal; write 'gfx{decimal[1]}{int(decimal[2]):x}'"
    if re.fullmatch(r"\w+-(?:all|dcgpu|dgpu|igpu)", entry):
        return (
            "is a family in ROCm's packaging, which no compiler takes; name each GPU, or in an "
            "arch list give --rocm with a release that has this family"
        )
    if re.fullmatch(r"gfx[0-9]+x.*|gfx[0-9]{1,2}|[rc]dna[0-9.]*", entry):
        return "is a family whose members change; name each GPU"
    if old := re.fullmatch(r"(gfx\w+?)((?:[-+_](?:no-)?(?:xnack|sram-?ecc)[-+]?)+)", entry):
        settings = re.findall(r"(no-)?(xnack|sram-?ecc)([-+](?![a-z]))?", old[2])
        spelled = sorted(
            f":{name.replace('-', '')}{'-' if no else sign or '+'}" for no, name, sign in settings
        )
        return (
            f"is an old or file-name spelling of a target ID; write {old[1] + ''.join(spelled)!r}"
        )
    if re.fullmatch(r"(?:sm|compute)_?[0-9]+\w*|[0-9]{1,2}\.[0-9]a?(?:\+ptx)?", entry):
        return "is another vendor's GPU (NVIDIA); an AMD GPU has a name such as 'gfx90a'"
    return None


def spelling_hint(name: str, names: Collection[str]) -> str:
    """A clause with the name that was meant. Another number is another GPU, so it is no hint."""
    typed = name[:_LONGEST_NAME].lower()
    if not re.search("[0-9]", typed):
        return did_you_mean(name, (known for known in names if known.isalpha()), cutoff=0.75)
    wanted = _number(typed)
    return did_you_mean(name, (known for known in names if _number(known) == wanted), cutoff=0.5)


def _number(name: str) -> str:
    """All from the first digit on, less punctuation and with letters that pass for digits."""
    return re.sub("^[^0-9]*|[-_ ]", "", name).translate(str.maketrans("oil", "011"))
