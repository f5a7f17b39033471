# SPDX-License-Identifier: Apache-2.0
"""Turn Meson's testlog.json into tally lines, one for each GTest case, and show what failed."""

import json
import re
import sys
from pathlib import Path

TAP_LINE = re.compile(r"^(ok|not ok) (?:\d+ )?(\S+)(?:.*?# SKIP ?(.*))?", re.MULTILINE)
ROUTINE = ("ok ", "# GLib-DEBUG", "# Start of", "# End of")


def tally(name: str, result: str, output: str) -> list[str]:
    lines = []
    for match in TAP_LINE.finditer(output):
        verdict, case, reason = match.groups()
        if reason is not None:
            lines.append(f"skipped {name} {case}: {reason}")
        else:
            lines.append(f"{'passed' if verdict == 'ok' else 'failed'} {name} {case}")
    # A crash, a timeout or a leak fails the program without a line for any case.
    if result not in ("OK", "SKIP") and not any(line.startswith("failed") for line in lines):
        lines.append(f"failed {name} ({result})")
    if not lines:
        reason = output.strip().rpartition("\n")[2]
        lines.append(f"passed {name}" if result == "OK" else f"skipped {name}: {reason}")
    return lines


def main() -> None:
    for record in Path(sys.argv[1]).read_text(encoding="utf-8").splitlines():
        test = json.loads(record)
        output = test.get("stdout", "")
        print(*tally(test["name"], test["result"], output), sep="\n")
        if test["result"] not in ("OK", "SKIP"):
            news = [line for line in output.splitlines() if not line.startswith(ROUTINE)]
            print(f"--- {test['name']}", *news[-20:], test.get("stderr", "")[-8000:], sep="\n", file=sys.stderr)


if __name__ == "__main__":
    main()
