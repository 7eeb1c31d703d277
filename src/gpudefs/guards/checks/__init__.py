"""The checks. To add one, write its module and list it here."""

from gpudefs.guards.checks.array_bounds import ArrayBounds
from gpudefs.guards.checks.assembly import InlineAssembly
from gpudefs.guards.checks.base import Check
from gpudefs.guards.checks.builtins import Builtins
from gpudefs.guards.checks.changes import ChangesBetweenReleases
from gpudefs.guards.checks.declarations import MissingDeclarations
from gpudefs.guards.checks.dpp_controls import DPPControls
from gpudefs.guards.checks.host_code import GPUTestsInHostCode
from gpudefs.guards.checks.lane_masks import NarrowLaneMasks
from gpudefs.guards.checks.literal_wave_size import LiteralWaveSizes
from gpudefs.guards.checks.misspelled import Misspellings
from gpudefs.guards.checks.no_arm import MissingMacros
from gpudefs.guards.checks.removed import RemovedMacros
from gpudefs.guards.checks.siblings import Siblings
from gpudefs.guards.checks.stops import Stops
from gpudefs.guards.checks.versions import VersionTests
from gpudefs.guards.checks.warp_size_constant import WarpSizeAsConstant
from gpudefs.guards.checks.wave_size import WaveSizes

CHECKS: tuple[type[Check], ...] = (
    Stops,
    MissingMacros,
    MissingDeclarations,
    Builtins,
    DPPControls,
    InlineAssembly,
    WaveSizes,
    ArrayBounds,
    NarrowLaneMasks,
    LiteralWaveSizes,
    GPUTestsInHostCode,
    RemovedMacros,
    WarpSizeAsConstant,
    ChangesBetweenReleases,
    VersionTests,
    Misspellings,
    Siblings,
)
KIND_BY_NAME = {kind.name: kind for check in CHECKS for kind in check.kinds}
KINDS = tuple(KIND_BY_NAME)
