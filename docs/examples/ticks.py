# SPDX-License-Identifier: Apache-2.0
# mypy: disable-error-code="import, misc"
"""A parser and a post-hook in Python, run with the standard stages. Usage: ticks.py CAPTURE OUTPUT

The made-up format has a JSON object on each line: {"tick": NAME, "queued": NS, "start": NS, "end": NS, ...}.
"""

import json
import sys
from collections import Counter

import gi

gi.require_version("Profpipe", "1")
from gi.repository import Gio, GLib, GObject, Profpipe  # noqa: E402

Role, Trait = Profpipe.Role, Profpipe.Trait


class TicksParser(GObject.Object, Profpipe.Parser):
    device = GObject.Property(type=int, default=0, minimum=0, blurb="The number of the device")

    def do_describe(self, description: Profpipe.Description) -> None:
        description.set_summary("Reads ticks")
        description.add(Trait.GIVES, Profpipe.PRODUCT_TIMELINE)

    def do_probe(self, context: Profpipe.Context, cancellable: Gio.Cancellable) -> Profpipe.Confidence:
        head = Profpipe.peek_file(context.get_capture(), Profpipe.InputMode.TEXT, 64)
        known = head is not None and head.get_data().startswith(b'{"tick"')
        return Profpipe.Confidence.CERTAIN if known else Profpipe.Confidence.NONE

    def do_parse(self, context: Profpipe.Context, cancellable: Gio.Cancellable) -> bool:
        path = context.get_capture()
        lines = context.open_input(path, Profpipe.InputMode.TEXT).get_data().splitlines()
        segment = Profpipe.Segment.new("ticks")
        for number, line in enumerate(lines, 1):
            try:
                if line.strip():
                    self.add_tick(segment, number, line)
            except (ValueError, KeyError, TypeError, OverflowError) as error:
                context.report(Profpipe.Severity.DAMAGE, path, f"line {number}: {error!r}; left out")
        context.add(Profpipe.PRODUCT_TIMELINE, segment)
        context.add(Profpipe.PRODUCT_TIMELINE, Profpipe.Links.new_launches(segment))
        return True

    def add_tick(self, segment: Profpipe.Segment, number: int, line: bytes) -> None:
        tick = dict(json.loads(line))
        name, queued, start, end = (tick.pop(key) for key in ("tick", "queued", "start", "end"))
        kernel = segment.add_slice(Role.COMPUTE, self.device, "Queue", name, start, end - start)
        if kernel == Profpipe.NONE:
            raise ValueError("impossible times")
        call = segment.add_slice(Role.RUNTIME, -1, "Main thread", "enqueue", queued, 0)
        segment.set_arguments(kernel, json.dumps(tick).encode())
        for row in (call, kernel):
            segment.set_field(row, Profpipe.Field.CORRELATION, number)


class TicksTotals(GObject.Object, Profpipe.PostHook):
    def do_describe(self, description: Profpipe.Description) -> None:
        description.set_summary("Sums the time of each role")
        description.add(Trait.NEEDS, Profpipe.PRODUCT_TIMELINE)
        description.add(Trait.WRITES, "totals.csv")
        description.add(Trait.GROUP, "standard")

    def do_run(self, context: Profpipe.Context, cancellable: Gio.Cancellable) -> bool:
        totals: Counter[int] = Counter()
        for segment in context.get_timeline().get_segments():
            roles = segment.get_column(Profpipe.Column.ROLE).get_data()
            durations = memoryview(segment.get_column(Profpipe.Column.DURATION).get_data()).cast("q")
            for role, duration in zip(roles, durations):
                totals[role] += duration
        table = Profpipe.Table.new("totals", ["Role", "DurationNs"])
        for role, duration in totals.most_common():
            table.add_row([Role(role).value_nick, str(duration)])
        table.write_csv(context.create_output("totals.csv"))
        return True


def show_problem(run: Profpipe.Run, line: str) -> None:
    event = json.loads(line)
    if event.get("state") == "failed" or event.get("severity") == "damage":
        print(f"{event['stage']}: {event.get('message') or event['text']}", file=sys.stderr)


def main(capture: str, output: str) -> int:
    registry = Profpipe.Registry.new()
    registry.add_stage("ticks", TicksParser)
    registry.add_stage("totals", TicksTotals)
    try:
        run = Profpipe.Run.new(Profpipe.Pipeline.new_for_capture(registry, capture), capture, output)
        run.connect("event", show_problem)
        return int(run.execute(None))
    except GLib.Error as error:
        print(error.message, file=sys.stderr)
        return 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
