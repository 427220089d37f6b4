"""What a comparison needs, each started when it is first used and stopped at the end."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property

from harness import builds, files
from harness.daemon import Authority
from harness.programs import temporary_directory
from harness.timers import OUR_TIMER, Timer, timer


class Arena:
    def __init__(self, stack: ExitStack) -> None:
        self._stack = stack
        self.directory = stack.enter_context(temporary_directory())

    @cached_property
    def ours(self) -> Timer:
        return self._stack.enter_context(timer(OUR_TIMER))

    @cached_property
    def peers(self) -> Timer:
        return self._stack.enter_context(timer(builds.build_peer_timer()))

    @cached_property
    def authority(self) -> Authority:
        authority = Authority(self.directory / "authority")
        self._stack.enter_context(authority.serving())
        return authority

    @cached_property
    def large_file(self) -> list[files.RoundTrip]:
        return self._round_trips("large", 1 << 30)

    @cached_property
    def small_file(self) -> list[files.RoundTrip]:
        return self._round_trips("small", 1 << 10)

    @cached_property
    def _tools(self) -> list[files.Tool]:
        return [files.set_up_nomen(self.directory), files.set_up_age(self.directory)]

    def _round_trips(self, name: str, size: int) -> list[files.RoundTrip]:
        """Ours, then age's."""
        files.write_random(self.directory / name, size)
        return [files.RoundTrip(tool, self.directory / name) for tool in self._tools]


@contextmanager
def open_arena() -> Iterator[Arena]:
    with ExitStack() as stack:
        yield Arena(stack)
