# SPDX-License-Identifier: Apache-2.0
"""The library from Python. GI_TYPELIB_PATH and LD_LIBRARY_PATH must lead to an installation."""

import json
import os
import re
import subprocess
import sys
import tempfile
import unittest
import unittest.mock
import zipfile
from pathlib import Path

import gi

gi.require_versions({"Profpipe": "1", "Json": "1.0"})
from gi.repository import GLib, GObject, Json, Profpipe  # noqa: E402

ROOT = Path(__file__).resolve().parents[2]
EXAMPLES = ROOT / "docs" / "examples"
DEMO = str(next((ROOT / "data" / "demo").glob("*_ascend_ms")))
EPOCH = 1736413971411629128  # no double holds it
PREAMBLE = 'import gi; gi.require_versions({"Profpipe": "1", "Json": "1.0"})'


class Source(GObject.Object, Profpipe.Parser):
    fault = GObject.Property(type=str, default="")

    def do_describe(self, description):
        description.add(Profpipe.Trait.GIVES, Profpipe.PRODUCT_TIMELINE)
        description.add(Profpipe.Trait.GIVES, Profpipe.PRODUCT_TABLES)

    def do_parse(self, context, cancellable):
        segment = Profpipe.Segment.new("source")
        call = segment.add_slice(Profpipe.Role.RUNTIME, -1, "main", "launch", EPOCH, 5)
        kernel = segment.add_slice(Profpipe.Role.COMPUTE, 3, "stream", "矩阵", EPOCH + 7, 11)
        segment.set_arguments(kernel, json.dumps({"size": 2**60, "é": "ü"}, ensure_ascii=False).encode())
        links = Profpipe.Links.new(Profpipe.LinkKind.LAUNCH, segment, segment)
        links.add(call, kernel, EPOCH)
        table = Profpipe.Table.new("notes", ["Key", "Value"])
        table.add_row(["a,b", "ü"])
        context.add(Profpipe.PRODUCT_TIMELINE, segment)
        context.add(Profpipe.PRODUCT_TIMELINE, links)
        context.add(Profpipe.PRODUCT_TIMELINE if self.fault == "product" else Profpipe.PRODUCT_TABLES, table)
        context.set_summary("mine", Json.from_string('{"answer": 42}'))
        if self.fault == "absent":
            raise GLib.Error.new_literal(Profpipe.error_quark(), "nothing here", Profpipe.Error.ABSENT)
        if self.fault == "exception":
            raise ValueError("the parser's own fault")
        return True


class Writer(GObject.Object, Profpipe.PostHook):
    file = GObject.Property(type=str, default="good.txt")

    def do_describe(self, description):
        description.add(Profpipe.Trait.NEEDS, Profpipe.PRODUCT_TIMELINE)
        description.add(Profpipe.Trait.WRITES, self.file)

    def do_run(self, context, cancellable):
        context.create_output(self.file).write(b"a\0b")
        if self.file == "bad.txt":
            raise RuntimeError("the hook's own fault")
        return True


def pack_job(path):
    """Four ranks, of which rank 2 computes twice as long while the others wait for it."""
    with zipfile.ZipFile(path, "w") as archive:
        for rank in range(4):
            busy = 8000 if rank == 2 else 4000
            events = []
            for step in range(4):
                start = 1000 + step * 9000
                kernel = {"ph": "X", "cat": "kernel", "pid": 0, "tid": 7, "args": {"device": 0}}
                events += [
                    {"ph": "X", "cat": "user_annotation", "name": f"ProfilerStep#{step}", "pid": 9, "tid": 9,
                     "ts": start, "dur": 9000},
                    {**kernel, "name": "gemm", "ts": start, "dur": busy},
                    {**kernel, "name": "ncclKernel_AllReduce", "ts": start + busy, "dur": 9000 - busy},
                ]
            trace = {"distributedInfo": {"rank": rank, "world_size": 4}, "traceEvents": events}
            archive.writestr(f"job/rank{rank}.json", json.dumps(trace))


class PythonTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.output = self.folder / "results"
        self.registry = Profpipe.Registry.new()
        self.assertTrue(self.registry.add_stage("source", Source))
        self.assertTrue(self.registry.add_stage("writer", Writer))

    def execute(self, fault="", hooks="writer", rest=""):
        text = f"[pipeline]\nflows = a\nhooks = {hooks}\n[flow a]\nparsers = source\n{rest}"
        pipeline = Profpipe.Pipeline.new_from_text(self.registry, text)
        pipeline.set_option("source", "fault", fault)
        run = Profpipe.Run.new(pipeline, DEMO, str(self.output))
        events = []
        run.connect("event", lambda _, line: events.append(json.loads(line)))
        try:
            status = run.execute(None)
        except GLib.Error:
            status = events[-1]["exit"]
        return run, status, {event["stage"]: event for event in events if event["event"] == "stage-end"}

    def test_columns_agree_with_the_summary(self):
        run = Profpipe.Run.new(Profpipe.Pipeline.new_for_capture(self.registry, DEMO), DEMO, str(self.output))
        self.assertEqual(run.execute(None), Profpipe.Exit.OK)
        kernels = 0
        for segment in run.get_results().get_timeline().get_segments():
            starts = memoryview(segment.get_column(Profpipe.Column.START).get_data()).cast("q")
            self.assertEqual(list(starts), [segment.get_event(row).start for row in range(segment.get_n_events())])
            roles = segment.get_column(Profpipe.Column.ROLE).get_data()
            kernels += roles.count(Profpipe.Role.COMPUTE) + roles.count(Profpipe.Role.COMMUNICATION)
        self.assertGreater(kernels, 0)
        self.assertEqual(kernels, json.loads((self.output / "summary.json").read_bytes())["device"]["kernels"])

    def test_typed_table_agrees_with_the_summary(self):
        run = Profpipe.Run.new(Profpipe.Pipeline.new_for_capture(self.registry, DEMO), DEMO, str(self.output))
        self.assertEqual(run.execute(None), Profpipe.Exit.OK)
        summary = json.loads((self.output / "summary.json").read_bytes())
        table = run.get_results().find_table(Profpipe.TABLE_MEMORY_SAMPLES)
        column = table.find_column("allocated_bytes")
        self.assertEqual(table.get_column_type(column), Profpipe.ColumnType.INTEGER)
        self.assertEqual(max(memoryview(table.dup_numbers(column).get_data()).cast("q")),
                         summary["memory"]["peak_bytes"])
        self.assertEqual([finding.dup_title() for finding in run.get_results().get_findings().list()],
                         [finding["title"] for finding in summary["findings"]])

    def test_plugin_folder_serves_a_python_program(self):
        (self.folder / "slow_calls.py").write_bytes((EXAMPLES / "slow_calls.py").read_bytes())
        with unittest.mock.patch.dict(os.environ, PROFPIPE_PLUGIN_PATH=str(self.folder)):
            registry = Profpipe.Registry.new()
        if any("without the feature" in text for text in registry.get_warnings()):
            self.skipTest("built without the loader for Python")
        self.assertEqual(registry.get_warnings(), [])
        harness = Profpipe.Harness.new(registry, DEMO)
        for stage in ("msprof", "breakdown", "slow-calls"):
            self.assertTrue(harness.run(stage, None))

    def test_products_read_back(self):
        run, status, _ = self.execute()
        self.assertEqual(status, Profpipe.Exit.OK)
        results = run.get_results()
        timeline = results.get_timeline()
        segment = timeline.find_segment("source")
        event = segment.get_event(1)
        self.assertEqual((event.name, event.start, event.duration), ("矩阵", EPOCH + 7, 11))
        self.assertEqual(segment.get_track_device(event.track), 3)
        self.assertEqual(json.loads(segment.get_arguments(1)), {"size": 2**60, "é": "ü"})
        self.assertEqual(timeline.find_source(Profpipe.LinkKind.LAUNCH, segment, 1), (0, segment, EPOCH))
        self.assertEqual(results.find_table("notes").dup_row(0), ["a,b", "ü"])
        self.assertEqual(json.loads(Json.to_string(results.dup_summary(), False))["mine"], {"answer": 42})
        self.assertEqual((self.output / "good.txt").read_bytes(), b"a\0b")

    def test_exception_fails_a_parser(self):
        _, status, stages = self.execute("exception")
        self.assertEqual(status, Profpipe.Exit.FAILED)
        self.assertEqual((stages["source"]["state"], stages["writer"]["state"]), ("failed", "skipped"))

    def test_exception_fails_a_hook_alone(self):
        _, status, stages = self.execute(hooks="bad;writer", rest="[hook bad]\ntype = writer\nfile = bad.txt\n")
        self.assertEqual(status, Profpipe.Exit.FAILED)
        self.assertEqual((stages["bad"]["state"], stages["writer"]["state"]), ("failed", "done"))
        self.assertEqual([path.name for path in self.output.glob("*.txt")], ["good.txt"])

    def test_absent_skips(self):
        _, _, stages = self.execute("absent")
        self.assertEqual(stages["source"]["state"], "skipped")
        self.assertIn("nothing here", stages["source"]["message"])

    def test_harness_refuses_a_table_in_the_timeline(self):
        with self.assertRaisesRegex(GLib.Error, "adds a ProfpipeTable to the product 'timeline'") as caught:
            Profpipe.Harness.new(self.registry, None).run("source", ["fault=product"])
        self.assertEqual(caught.exception.domain, "profpipe-error-quark")

    def test_zip_of_ranks(self):
        pack_job(self.folder / "ranks.zip")
        batch = Profpipe.Batch.new(self.registry, [str(self.folder / "ranks.zip")], str(self.output), None,
                                   lambda pipeline: pipeline.select_hooks(["kernel-stats"]))
        ended = []
        batch.connect("event", lambda _, task, line: json.loads(line)["event"] == "end" and ended.append(task))
        self.assertEqual(batch.execute(None), Profpipe.Exit.OK)
        self.assertEqual(ended, [*batch.get_tasks(), batch.get_cluster()])
        finding = json.loads(Json.to_string(batch.dup_summary(), False))["findings"][0]
        self.assertEqual((finding["id"], finding["evidence"]["rank"]), ("slow-rank", 2))
        self.assertFalse((self.output / "rank0.json" / "report.html").exists())

        (self.output / "rank3.json" / "kernel_stats.csv").write_text("mine")
        with self.assertRaisesRegex(GLib.Error, "kernel_stats.csv has changed"):
            batch.execute(None)

        root = Path(batch.get_tasks()[0].get_archive().get_root())
        self.assertTrue(root.exists())
        ended.clear()
        del batch
        self.assertFalse(root.exists())

    def test_example(self):
        capture = self.folder / "cut.ticks"
        capture.write_bytes((EXAMPLES / "sample.ticks").read_text().encode("utf-16") + '{"ti'.encode("utf-16-le"))
        command = [sys.executable, EXAMPLES / "ticks.py", capture, self.output]
        result = subprocess.run(command, capture_output=True, text=True)
        self.assertEqual(result.returncode, Profpipe.Exit.DAMAGED, result.stderr)
        self.assertIn("line 3", result.stderr)
        self.assertIn("compute,93000", (self.output / "totals.csv").read_text())
        self.assertIn("matmul,1,90000", (self.output / "kernel_stats.csv").read_text())

    def test_the_manual_runs(self):
        guide = (ROOT / "docs" / "writing-plugins.md").read_text("utf-8")
        blocks = re.findall(r"```python\n(.*?)```", guide, re.DOTALL)
        self.assertGreater(len(blocks), 1)
        os.symlink(DEMO, self.folder / "capture")
        pack_job(self.folder / "ranks.zip")
        program = "\n".join([PREAMBLE, *blocks])
        result = subprocess.run([sys.executable, "-c", program], cwd=self.folder, capture_output=True)
        self.assertEqual((result.returncode, result.stderr), (0, b""))
        self.assertIn(b"slow-rank", result.stdout)
        self.assertRegex((self.folder / "results" / "count.txt").read_text(), r"^[1-9]\d* kernels\n$")


if __name__ == "__main__":
    unittest.main()
