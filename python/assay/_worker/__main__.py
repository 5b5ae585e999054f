"""usage: python __main__.py helper | LIBRARY

It runs by its path, from assay's installation, in a Python that need not have assay installed.
"""

import os
import sys

if sys.version_info < (3, 10):  # noqa: UP036
    sys.exit("assay needs Python 3.10 or later, and this is older: " + sys.executable)

here = os.path.dirname(os.path.realpath(__file__))
sys.path[:] = [os.path.dirname(os.path.dirname(here))] + [each for each in sys.path if each != here]
task = sys.argv.pop()

if task == "helper":
    from assay._worker import helper

    helper.serve()
else:
    from assay._worker import warm_process

    warm_process.serve(task)
