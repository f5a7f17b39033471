#!/usr/bin/env bash
# SPDX-License-Identifier: Apache-2.0
# What is generated from the program: the stage reference, the manual page, completion, the API reference.
source .ci/common.sh

program=$moved_prefix/bin/profpipe
share=$moved_prefix/share

page=$(groff -man -ww -Tascii -P-cbou -rLL=200n "$share/man/man1/profpipe.1" 2>"$work/groff.log")
diff /dev/null "$work/groff.log"
for flag in $("$program" --help | grep -o -e '--[a-z-]*'); do
  grep -qF -e "$flag" <<<"$page"
done
grep -q trace-view <<<"$page"

bash tests/kit/test-completion.sh "$share/bash-completion/completions/profpipe" "$program"

if command -v gi-docgen && command -v g-ir-scanner; then
  test -s "$share/doc/profpipe/reference/method.Segment.add_slice.html"
else
  echo "skipped manual API reference: gi-docgen or g-ir-scanner is missing" >>"$TALLY"
fi

"$(system_python)" docs/tools/stages.py "$program" | diff -u docs/stages.md - || {
  echo "docs/stages.md is stale; run ./bootstrap stages"
  exit 1
}
