"""pip's build backend: scikit-build-core's, but it gives a portable wheel its manylinux tag."""

import platform
import subprocess
import sys
import zipfile
from pathlib import Path

from scikit_build_core import build
from scikit_build_core.build import *  # noqa: F403 (the other hooks)

# packaging/make-portable writes it.
GLIBC_VERSION = "assay/_native/share/assay/glibc-version"


def build_wheel(  # type: ignore[no-redef]
    wheel_directory: str,
    config_settings: dict[str, list[str] | str] | None = None,
    metadata_directory: str | None = None,
) -> str:
    wheel = Path(wheel_directory, build.build_wheel(wheel_directory, config_settings, metadata_directory))
    with zipfile.ZipFile(wheel) as files:
        if GLIBC_VERSION not in files.namelist():
            return wheel.name
        glibc = files.read(GLIBC_VERSION).decode().strip()
    tag = f"manylinux_{glibc.replace('.', '_')}_{platform.machine()}"
    command = [sys.executable, "-m", "wheel", "tags", "--remove", f"--platform-tag={tag}", str(wheel)]
    return subprocess.check_output(command, text=True).strip()
