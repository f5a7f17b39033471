#!/usr/bin/env bash
# SPDX-License-Identifier: Apache-2.0
# The tests of core/io, whose scanner has NEON code, built for AArch64 and run under qemu-user.
source .ci/common.sh

triplet=aarch64-linux-gnu
folder=$work/aarch64
sysroot=$folder/sysroot
libraries=$sysroot/usr/lib/$triplet:$sysroot/lib/$triplet

for tool in apt-get $triplet-gcc qemu-aarch64; do
  command -v "$tool" >/dev/null || skip "$tool is not installed"
done

# apt gets a state of its own, so the system's packages and architectures stay as they are.
make_sysroot() {
  local state=$folder/apt package
  local apt=(apt-get -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o Debug::NoLocking=1
    -o Dir::State="$state" -o Dir::State::status="$state/status" -o Dir::Cache="$state")

  rm -rf "$folder"
  mkdir -p "$state"/{lists,archives}/partial
  touch "$state/status"
  "${apt[@]}" update || echo "apt-get update failed; trying the lists at hand"
  "${apt[@]}" install --yes --download-only --no-install-recommends libglib2.0-dev libjson-glib-dev
  for package in "$state"/archives/{lib,zlib,uuid-dev}*.deb; do
    # The compiler brings its own C library to link with.
    case ${package##*/} in
    libc6-dev_* | libperl* | libpython*) ;;
    *) dpkg --extract "$package" "$sysroot.partial" ;;
    esac
  done
  mv "$sysroot.partial" "$sysroot"
  rm -rf "$state"
}

[ -d "$sysroot" ] || make_sysroot
cat >"$folder/cross.ini" <<END
[binaries]
c = '$triplet-gcc'
ar = '$triplet-ar'
pkgconfig = 'pkg-config'

[properties]
needs_exe_wrapper = true
sys_root = '$sysroot'
pkg_config_libdir = '$sysroot/usr/lib/$triplet/pkgconfig'

[built-in options]
c_link_args = ['-Wl,-rpath-link,$libraries']

[host_machine]
system = 'linux'
cpu_family = 'aarch64'
cpu = 'aarch64'
endian = 'little'
END

configure "$folder/build" --cross-file "$folder/cross.ini" -Dwerror=true -Dauto_features=disabled
ninja -C "$folder/build" tests/test-readers
qemu-aarch64 -L "$sysroot" -E LD_LIBRARY_PATH="$libraries" "$folder/build/tests/test-readers"
