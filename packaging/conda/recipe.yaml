# For rattler-build, which packaging/make-conda runs. It packs the tree of packaging/make-portable.
package:
  name: assay
  version: ${{ env.get("ASSAY_VERSION") }}

source:
  path: ${{ env.get("ASSAY_TREE") }}
  use_gitignore: false

build:
  number: 0
  script: cp -a bin include lib share "$PREFIX"
  # Each file gets an RPATH to the environment's lib, so that plugins find its OpenBLAS, oneDNN or CUDA.
  dynamic_linking:
    binary_relocation: [bin/assay, lib/assay/*.so, lib/assay/plugins/*.so]

requirements:
  run:
    - __glibc >=${{ env.get("ASSAY_GLIBC") }}
    - libgcc

about:
  summary: A benchmark framework for compute devices, which checks every answer before it shows a time
  license: LicenseRef-Proprietary
  license_file: share/doc/assay/copyright
