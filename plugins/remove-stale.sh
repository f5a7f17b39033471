#!/bin/sh
# SPDX-License-Identifier: Apache-2.0
# remove-stale.sh FOLDER NAME...: removes from the installed plugin folder what an earlier
# installation put there and this one, which has the files NAME, does not. Other plugins stay.
set -eu

case $1 in
/*) cd "${DESTDIR:-}$1" ;;
*) cd "$MESON_INSTALL_DESTDIR_PREFIX/$1" ;;
esac
shift

earlier=
if [ -f .bundled ]; then
  earlier=$(cat .bundled)
fi
# The first release kept no list.
if [ -f ascend-kernels.so ] && [ -f ascend-tables.so ]; then
  earlier="$earlier analysis.so ascend-kernels.so ascend-memory.so ascend-tables.so cluster.so
    framework.so kernel-stats.so kineto.so minddata.so msprof.so perfetto.so relation.so report.so
    rocm.so sqlite.so stacks.so timeline-store.so timeline.so"
fi

for name in $earlier; do
  case " $* " in
  *" $name "*) ;;
  *) rm -f -- "./${name##*/}" ;;
  esac
done
printf '%s\n' "$@" >.bundled
