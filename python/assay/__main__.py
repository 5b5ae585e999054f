"""The `assay` command that pip installs."""

import os
import signal
import sys

from assay import program


def main() -> None:
    # Python ignores these, and the program would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    try:
        os.execve(program.path(), ["assay", *sys.argv[1:]], program.environment())
    except (program.AssayError, OSError) as error:
        sys.exit(f"assay: {error}")


if __name__ == "__main__":
    main()
