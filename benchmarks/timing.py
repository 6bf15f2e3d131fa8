"""What the benchmarks share."""

import resource
import subprocess
import sys
import time

RETONE = [sys.executable, "-m", "retone"]


def seconds(action, *arguments):
    start = time.perf_counter()
    action(*arguments)
    return time.perf_counter() - start


def command(*arguments, text=""):
    """The seconds and peak megabytes of a whole command. A refusal is a result like any other."""
    # A child's peak memory starts from its parent's, so a small process stands between them.
    between = [sys.executable, __file__, *arguments]
    done = subprocess.run(between, input=text.encode(), capture_output=True, check=True)
    took, peak, status = map(float, done.stdout.split())
    if status not in (0, 1) or b"Traceback" in done.stderr:
        sys.exit(done.stderr.decode())
    return took, peak / 1024


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


if __name__ == "__main__":
    began = time.perf_counter()
    code = subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL).returncode
    print(time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, code)
