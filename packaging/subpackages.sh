# shellcheck shell=bash
# Reads packaging/subpackages, for make-debs and make-rpms. They set `here` to this folder, and `build`.
# shellcheck disable=SC2154

version=$("$build/bin/assay" --version | cut -d ' ' -f 2)
maintainer="${DEBFULLNAME:-assay maintainers} <${DEBEMAIL:-maintainers@example.org}>"
cuda=$(sed -n 's/^ASSAY_CUDA_VERSION:INTERNAL=//p' "$build/CMakeCache.txt")
summary="benchmark framework for compute devices"
description="assay runs suites of benchmarks on compute devices, checks every answer,
measures until the time is stable, and reports. Backends, workloads, solutions
and reporters are plugins."
export version maintainer summary description

# usage: field PACKAGE NAME
field() {
  sed -n "/^Package: $1\$/,/^\$/ s/^$2: //p" "$here/subpackages" | sed "s/VERSION/$version/g; s/CUDA\\b/$cuda/g"
}

# Moves each package's files from ./assay/usr to ./PACKAGE/usr, and lists those packages in `subpackages`.
split_installation() {
  local package files file
  subpackages=()
  while read -r package; do
    read -ra files <<< "$(field "$package" Files)"
    [ -e "assay/usr/${files[0]}" ] || continue
    for file in "${files[@]}"; do
      [ -e "assay/usr/$file" ] || continue
      mkdir -p "$package/usr/$(dirname "$file")"
      mv "assay/usr/$file" "$package/usr/$file"
    done
    subpackages+=("$package")
  done < <(sed -n 's/^Package: //p' "$here/subpackages")
}
