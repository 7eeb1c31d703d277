"""For which passes the compiler emits the code at a site.

A builtin or an instruction that a GPU lacks is a fault only there. The answer follows the calls to
the function around the site, by name, up to a kernel.
"""

import re
from functools import cache, partial
from typing import NamedTuple

from gpudefs.guards.code_conditions import Guard, Names, guard_of
from gpudefs.guards.evidence import Evidence, is_declaration
from gpudefs.guards.functions import Function, class_name
from gpudefs.guards.naming import is_named_for_gpus, lacking_named_instructions
from gpudefs.guards.outline import Block, BlockKind, Context, flattened, outward
from gpudefs.guards.sites import Site
from gpudefs.guards.stubs import passes_with_only_empty_kernels

_LONGEST_CALL_CHAIN = 16
_MOST_CALLS_FOLLOWED = 24
_ENUM = re.compile(r"\benum\b")
_USING_DECLARATION = re.compile(r"\s*using\s[\w\s:]*")


class Emission(NamedTuple):
    """Sets of passes. `surely` is a part of `likely`, which is a part of `possibly`."""

    surely: int
    # The code is emitted if `condition` holds.
    likely: int
    # It may be, but something suggests that the code is chosen by GPU.
    possibly: int
    condition: str = ""
    # Those of `likely` for which the uses lead to a kernel or a macro, and are not just assumed.
    from_kernel: int = 0

    def __or__(self, other: "Emission") -> "Emission":
        return Emission(
            self.surely | other.surely,
            self.likely | other.likely,
            self.possibly | other.possibly,
            self.condition or other.condition,
            self.from_kernel | other.from_kernel,
        )

    def only(self, passes: int) -> "Emission":
        return Emission(
            self.surely & passes,
            self.likely & passes,
            self.possibly & passes,
            self.condition,
            self.from_kernel & passes,
        )


_NEVER = Emission(0, 0, 0)


class Emissions:
    """With `in_back_end`, code counts only if it is left after unused functions are dropped."""

    def __init__(self, evidence: Evidence, *, in_back_end: bool) -> None:
        self._evidence = evidence
        self._in_back_end = in_back_end
        self._all = evidence.passes.real
        results = evidence.passes.results.items()
        self._optimizing = sum(bit for bit, r in results if r.defines.look_up("__OPTIMIZE__"))
        self._without_kernels = cache(partial(passes_with_only_empty_kernels, evidence))
        self._of_functions: dict[Block, Emission] = {}

    def at(self, site: Site, depth: int = 0) -> Emission:
        evidence, path = self._evidence, site.code.file
        context = evidence.context(site)
        block = context.function
        function = evidence.function(block) if block else None
        # The optimizer may turn the parameter of any function but a kernel into a constant.
        may_fold = self._in_back_end and (self._optimizing or path in evidence.found_files)
        has_run_time_parameters = function and (function.is_kernel or not may_fold)
        parameters = function.parameters if function and has_run_time_parameters else frozenset()
        names = Names(parameters, partial(evidence.is_chosen_by_gpu, path=path))
        guard = guard_of(site, context, evidence.walk.sources[path], names)
        if guard is Guard.DROPPED or (function and function.has_target_attribute):
            return _NEVER
        if block is None or function is None:
            found = Emission(0, self._all, self._all, "if this code is used")
        else:
            found = self._of_function(block, function, depth)
        if guard is Guard.MAY_BE_CONSTANT and found.surely:
            what = "lambda is called" if context.may_be_in_lambda else "branch is compiled"
            found = found._replace(surely=0, condition=f"if this {what}")
        if not evidence.outline(path).is_balanced:
            found = found._replace(surely=0, condition=found.condition or "if this code is used")
        if guard is Guard.ABOUT_THE_GPU:
            return Emission(0, 0, found.possibly, "if this branch is compiled")
        return self._where_intended(found, context, path)

    def _where_intended(self, found: Emission, context: Context, path: str) -> Emission:
        """A project most likely keeps code from the GPUs that it is plainly not meant for."""
        if is_named_for_gpus(context):
            return found._replace(likely=found.surely, from_kernel=0)
        unsuited = lacking_named_instructions(context, self._evidence.passes)
        # A kernel often gets the classes of its file as template arguments, which no name shows.
        unsuited |= self._without_kernels(path)
        return found._replace(likely=found.likely & ~unsuited | found.from_kernel | found.surely)

    def _of_function(self, block: Block, function: Function, depth: int) -> Emission:
        if block not in self._of_functions:
            # A recursive call adds nothing.
            self._of_functions[block] = _NEVER
            found = self._by_itself(block, function)
            owner = block.parent
            if function.is_indirect and owner and owner.kind is BlockKind.CLASS:
                # The members of a class template are all used where the class is.
                found |= self._of_function(owner, self._evidence.function(owner), depth)
            elif found.surely != self._all:
                found |= self._through_uses(block, function, depth)
            if function.is_kernel:
                found = found._replace(from_kernel=found.likely)
            verb = "instantiated" if function.is_template else "called"
            name = f"'{function.name}'" if function.name else "this function"
            self._of_functions[block] = found._replace(condition=f"if {name} is {verb}")
        return self._of_functions[block]

    def _by_itself(self, block: Block, function: Function) -> Emission:
        if function.is_kernel and not (function.is_template or function.has_unknown_macro):
            passes = self._all
        elif function.is_external:
            passes = self._all
            if self._in_back_end:
                # The optimizer drops it if it is unused, and a library's headers are built with -O.
                path = block.code.file
                is_offered = path in self._evidence.found_files and self._evidence.is_header(path)
                passes = 0 if is_offered else passes & ~self._optimizing
        else:
            return _NEVER
        if self._evidence.is_included_in_a_block(block.code.file):
            return Emission(0, self._all, self._all)
        return Emission(passes, self._all, self._all)

    def _through_uses(self, block: Block, function: Function, depth: int) -> Emission:
        evidence, path = self._evidence, block.code.file
        maybe = Emission(0, self._all, self._all)
        if not function.name or depth >= _LONGEST_CALL_CHAIN:
            return maybe
        name = function.tag or function.name
        mentions = [site for site in evidence.mentions(name, path) if not _is_within(site, block)]
        declarations = [site for site in mentions if is_declaration(site)]
        others = set(mentions).difference(declarations)
        uses = [site for site in mentions if site in others and self._is_use(site, block, function)]
        macros = evidence.walk.names.macros_with(name)
        in_macros = [d for macro in macros for d in evidence.definitions(macro, path)]
        if not uses and not in_macros:
            # What a header offers may be used elsewhere.
            is_offered = evidence.is_header(path) or function.is_template
            return maybe if is_offered or function.has_unknown_macro else _NEVER

        found = _NEVER
        for definition in in_macros:
            # Who uses a macro is not followed, and may well be a kernel.
            passes = evidence.reach_of(definition).possible
            found |= Emission(0, passes, passes, from_kernel=passes)
        # With an overload or a specialization, a call may be to another function.
        rivals = [s for s in declarations if evidence.reach_of(s.code).possible and _defines(s)]
        is_unique = len(rivals) <= 1 and not function.is_indirect
        for number, site in enumerate(uses):
            reach = evidence.reach_of(site.code)
            if not reach.possible & ~(found.surely if is_unique else found.from_kernel):
                continue
            of_use = (
                maybe if number >= _MOST_CALLS_FOLLOWED else self._of_use(site, function, depth)
            )
            sure = of_use.surely & reach.sure if is_unique else 0
            found |= of_use.only(reach.possible)._replace(surely=sure)
        return found

    def _is_use(self, site: Site, block: Block, function: Function) -> bool:
        """False for a using-declaration, an enumerator, and the code's own mention of itself."""
        if site.after.startswith(";") and _USING_DECLARATION.fullmatch(site.before):
            return False
        around = self._evidence.context(site).blocks if site.code.file == block.code.file else ()
        if around and around[0].kind is BlockKind.CLASS and _ENUM.search(flattened(around[0].head)):
            return False
        classes = (class_name(each) for each in around if each.kind is BlockKind.CLASS)
        return block not in around and function.name not in classes

    def _of_use(self, site: Site, callee: Function, depth: int) -> Emission:
        evidence = self._evidence
        context = evidence.context(site)
        block = context.function
        if block is None:
            is_explicit = re.match(r"\s*template\s+[^<\s]", context.statement) is not None
            surely = self._all if is_explicit and callee.is_kernel else 0
            found = Emission(surely, self._all, self._all)
            # A base class, a member or a parameter is used only if what it belongs to is.
            owner = evidence.outline(site.code.file).declaration_around(site)
            if owner and not callee.is_kernel:
                found = self._of_function(owner, evidence.function(owner), depth + 1)
                found, context = found._replace(surely=0), Context(tuple(outward(owner)), "")
            return self._where_intended(found, context, site.code.file)
        caller = evidence.function(block)
        if callee.is_kernel:
            # A launch instantiates a kernel in every pass, under any `if` but `if constexpr`.
            heads = " ".join((context.statement, *(each.head for each in context.blocks)))
            is_sure = not (caller.is_template or callee.has_unknown_macro or "constexpr" in heads)
            return Emission(self._all if is_sure else 0, self._all, self._all)
        if caller.is_host_only and evidence.is_offload:
            # Host code reaches the GPU only through a kernel, to which it may hand this.
            is_plain_call = site.after.startswith("(") and not callee.is_indirect
            is_handed_on = context.may_be_in_lambda or not is_plain_call
            return Emission(0, self._all, self._all) if is_handed_on else _NEVER
        found = self.at(site, depth + 1)
        is_call = re.match(r"(?:<[^;(){}]*>\s*)?\(", site.after) is not None
        return found if is_call else found._replace(surely=0)


def _is_within(site: Site, block: Block) -> bool:
    """Whether a site is in a function's own head, where only its class can be a use."""
    is_in_head = site.code is block.code and 0 < block.start - site.start <= len(block.head) + 1
    return is_in_head and not is_declaration(site)


def _defines(declaration: Site) -> bool:
    """Whether a function's declaration has a body."""
    found = re.search(r"[;{]", declaration.code.text[declaration.end : declaration.end + 2000])
    return found is None or found[0] == "{"
