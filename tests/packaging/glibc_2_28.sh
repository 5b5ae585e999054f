# shellcheck shell=bash
# RHEL 8's system libraries and compiler, for tests/packaging/check: what files need of them, and a root that has
# nothing else. They are conda-forge's copies, from packaging/install-gcc-8.
# shellcheck disable=SC2154 # check sets `source` and `scratch`.
gcc_8=$source/build/gcc-8
triple=$(uname -m)-conda-linux-gnu

# usage: needs_only_rhel_8 PATH...
# Reads each ELF file. A library that it needs is either glibc's or libgcc_s, with no newer versions than those of
# RHEL 8, or is shipped where the file's RPATH leads.
needs_only_rhel_8() {
  local file library version rpath count=0
  local system='^(ld-linux[^ ]*|lib(c|m|dl|rt|pthread|gcc_s))\.so\.[0-9]$'
  local old='^(GLIBC_2\.([0-9]|1[0-9]|2[0-8])(\.[0-9]+)?|GCC_[3-7]\.[0-9.]+)$'
  while read -r file; do
    count=$((count + 1))
    objdump --private-headers "$file" > "$scratch/headers"
    rpath=$(sed -En 's/^ *R(UN)?PATH *[$]ORIGIN([^:]*).*/\2/p' "$scratch/headers")
    while read -r library version; do
      if [[ $library =~ $system ]]; then
        [[ -z $version || $version =~ $old ]] || fail "$file needs $version of $library"
      else
        [[ -n $rpath && -f $(dirname "$file")$rpath/$library ]] || fail "$file needs $library"
      fi
    done < <(awk '$1 == "NEEDED" { print $2 }
                  $1 == "required" { library = $3; sub(":", "", library) }
                  library && $1 ~ /^0x/ { print library, $4 }' "$scratch/headers")
  done < <(find "$@" -type f -exec perl -e 'for (@ARGV) { open F, "<", $_; read F, $m, 4; print "$_\n" if $m eq "\x7fELF" }' {} +)
  [ "$count" -gt "$(wc -l < "$build/plugins.txt")" ] || fail "only $count ELF files are in $*"
}

# usage: make_old_root FOLDER
make_old_root() {
  local tool
  mkdir -p "$1"/{usr/bin,usr/lib64,dev,proc,sys,tmp}
  ln -s usr/bin "$1/bin"
  ln -s usr/lib64 "$1/lib64"
  ln -s usr/lib64 "$1/lib"
  cp -a "$gcc_8/$triple"/sysroot/lib64/. "$gcc_8"/lib/{libgcc_s.so.1,libstdc++.so.6*} "$1/usr/lib64"
  cp /bin/busybox "$1/usr/bin"
  for tool in sh rm; do ln -s busybox "$1/usr/bin/$tool"; done
  for tool in cc c++; do ln -s "$gcc_8/bin/$triple-$tool" "$1/usr/bin"/$tool; done
}

# usage: in_old_root FOLDER [BWRAP OPTION...] COMMAND...
in_old_root() {
  bwrap --bind "$1" / --dev /dev --proc /proc --ro-bind /sys /sys --ro-bind "$gcc_8" "$gcc_8" --chdir / \
    --unshare-user --uid 1000 --gid 1000 --die-with-parent --clearenv --setenv PATH /usr/bin --setenv HOME /tmp "${@:2}"
}

# usage: rpm_of_old_libraries ROOT
# Stands for RHEL's glibc and libgcc packages: it provides what their libraries do.
rpm_of_old_libraries() {
  cat > "$scratch/libraries.spec" << END
Name: libraries
Version: 2.28
Release: 1
Summary: glibc and libgcc
License: LGPL-2.1-or-later
Provides: rtld(GNU_HASH)
$(find "$1/usr/lib64" -type f ! -name 'libstdc++*' | /usr/lib/rpm/elfdeps --provides | sed 's/^/Provides: /')
%description
%files
END
  rpmbuild --quiet -bb --define "_topdir $scratch/rpmbuild" --define "_dbpath $scratch/rpmbuild/database" "$scratch/libraries.spec" >&2
  echo "$scratch"/rpmbuild/RPMS/*/libraries-*.rpm
}
