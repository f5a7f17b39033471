# SPDX-License-Identifier: Apache-2.0
# mypy: disable-error-code="import, misc"
"""A plugin that finds calls of a kernel which take far longer than usual. Copy it into a plugin folder."""
from statistics import median_low

from gi.repository import Gio, GObject, Profpipe


class SlowCalls(GObject.Object, Profpipe.Parser):
    factor = GObject.Property(type=int, default=3, minimum=2, blurb="How many times the usual length is slow")

    def do_describe(self, description: Profpipe.Description) -> None:
        description.set_summary("Finds kernel calls that take far longer than usual")
        description.add(Profpipe.Trait.NEEDS, Profpipe.PRODUCT_BREAKDOWN)
        description.add(Profpipe.Trait.GIVES, Profpipe.PRODUCT_FINDINGS)
        description.add(Profpipe.Trait.GROUP, "standard")

    def do_parse(self, context: Profpipe.Context, cancellable: Gio.Cancellable) -> bool:
        for device in context.get_devices().list():
            calls: dict[str, list[tuple[int, int]]] = {}
            walk, excess = device.walk(), Profpipe.Intervals.new()
            while walk.next():
                if walk.get_role() == Profpipe.Role.COMPUTE:
                    calls.setdefault(walk.get_name(), []).append((walk.get_start(), walk.get_duration()))
            for same in calls.values():
                usual = median_low(length for _, length in same)
                for start, length in (call for call in same if call[1] > self.factor * usual):
                    excess.add(start + usual, start + length)
            if lost := excess.measure(*device.get_span()):
                finding = Profpipe.Finding.new("slow-calls", lost, "Calls overrun by {time}", "Compare their shapes.")
                finding.set_device(device)
                finding.claim(excess)
                context.add(Profpipe.PRODUCT_FINDINGS, finding)
        return True


def register(registry: Profpipe.Registry) -> None:
    registry.add_stage("slow-calls", SlowCalls)
