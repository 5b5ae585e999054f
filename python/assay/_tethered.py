"""usage: python -I -S _tethered.py PARENT PROGRAM ARGUMENT...

Becomes the program, which is told to stop when its parent dies, as when a notebook's kernel is restarted. It would
otherwise go on measuring, and hold the device. Popen's preexec_fn could do this, but is unsafe beside threads.
"""

import ctypes
import os
import signal
import sys

PR_SET_PDEATHSIG = 1

if __name__ == "__main__":
    parent, *command = sys.argv[1:]
    for number in (signal.SIGPIPE, signal.SIGXFSZ):  # Python ignores these, and the program would inherit that.
        signal.signal(number, signal.SIG_DFL)
    ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, ctypes.c_ulong(signal.SIGTERM))
    if os.getppid() == int(parent):
        try:
            os.execv(command[0], command)
        except OSError as error:
            sys.exit(f"cannot run {command[0]}: {error.strerror}")
