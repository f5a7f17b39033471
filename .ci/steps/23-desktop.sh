#!/usr/bin/env bash
# SPDX-License-Identifier: Apache-2.0
# The desktop files of the moved installation are valid, and its application runs.
source .ci/common.sh

id=io.profpipe.Desktop
share=$moved_prefix/share

[ -x "$moved_prefix/bin/profpipe" ] || { echo "The step 'install' must come first"; exit 1; }
[ -x "$moved_prefix/bin/profpipe-desktop" ] || skip "profpipe-desktop was not built"
for tool in desktop-file-validate appstreamcli update-mime-database xgettext xvfb-run; do
  command -v $tool >/dev/null || skip "$tool is not installed"
done

desktop-file-validate "$share/applications/$id.desktop"
appstreamcli validate --no-net "$share/metainfo/$id.metainfo.xml"
glib-compile-schemas --strict --dry-run "$share/glib-2.0/schemas"
test -s "$share/icons/hicolor/scalable/apps/$id.svg"
test -s "$share/icons/hicolor/symbolic/apps/$id-symbolic.svg"
grep -qx "Name=$id" "$share/dbus-1/services/$id.service"

make_scratch
export XDG_CACHE_HOME=$scratch XDG_DATA_HOME=$scratch

# Ordinary files keep their types, even with the content of ours.
type_of() {
  echo '[pipeline]' >"$scratch/$1"
  XDG_DATA_DIRS=$share:/usr/share gio info -a standard::content-type "$scratch/$1" | sed -n 's/.*content-type: //p'
}
test "$(type_of run.profpipe.ini)" = application/x-profpipe-pipeline
test "$(type_of rank0.pt.trace.json)" = application/x-pytorch-trace
test "$(type_of node_ascend_ms.tar.gz)" = application/x-ascend-profile-tar
for name in plain.ini plain.json plain.csv; do
  if grep -F "$(type_of $name);" "$share/applications/$id.desktop"; then exit 1; fi
done

# Every file with a translatable text is listed for the translators.
unlisted=$(grep -rlE 'translatable="yes"|\bN?_ \("' apps/desktop | LC_ALL=C sort | LC_ALL=C comm -23 - apps/desktop/po/POTFILES)
[ -z "$unlisted" ] || { echo "POTFILES lacks $unlisted"; exit 1; }
xgettext --from-code=UTF-8 --keyword=_ --keyword=N_ --files-from=apps/desktop/po/POTFILES --output="$scratch/texts.pot"

# It finds the command line beside itself, and needs no compiled schema.
mv "$share/glib-2.0/schemas/gschemas.compiled" "$scratch"
GDK_BACKEND=x11 GSK_RENDERER=cairo GTK_A11Y=none DBUS_SESSION_BUS_ADDRESS=disabled: \
  timeout 120 xvfb-run --auto-servernum "$moved_prefix/bin/profpipe-desktop" --frame-times data/demo | grep closest
mv "$scratch/gschemas.compiled" "$share/glib-2.0/schemas"
