"""Each topic is shown only some flags, which must be all that it reads."""

from random import Random

from gpudefs import GpudefsError, LangOptions, from_command
from gpudefs.api.passes import compiled_of
from gpudefs.driver.lowering.lang_options import TOPICS
from gpudefs.driver.lowering.language import CHOOSE_THE_STANDARD
from gpudefs.driver.options.arguments import Args
from tools import commands


def setups():
    random = Random(0)
    for release in random.choices(commands.EVERY_RELEASE, k=1500):
        words = commands.RANDOM[random.choice(("flags", "flags", "corners"))](random, release)
        try:
            passes = from_command(words, clang=release)
        except GpudefsError:
            continue
        yield from (compiled_of(each).readings[0].setup for each in passes)


def test_no_topic_reads_anothers_flag_or_settles_its_field():
    owners = {}
    for setup in setups():
        for topic in TOPICS:
            shown = topic.names | CHOOSE_THE_STANDARD
            own = Args(arg for arg in setup.args.every if arg.name in shown)
            lowered = list(topic.lower(own, setup.toolchain))
            assert lowered == list(topic.lower(setup.args, setup.toolchain)), setup.args.every
            settled = topic.settle(Args(lowered), setup.toolchain, setup.lang.standard)
            for field, value in settled._asdict().items():
                if value != getattr(LangOptions(), field):
                    assert owners.setdefault(field, topic) is topic, field
    assert len(owners) > 40
