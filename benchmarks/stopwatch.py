"""Runs a command, and prints what it said and cost as JSON.

It is a small process of its own, because a child's peak memory starts at its parent's.
"""

import json
import resource
import subprocess
import sys
import time

if __name__ == "__main__":
    began = time.perf_counter()
    done = subprocess.run(sys.argv[1:], capture_output=True, text=True, check=False)
    elapsed = time.perf_counter() - began
    if done.returncode:
        sys.exit(f"{' '.join(sys.argv[1:])} failed:\n{done.stderr}")
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    peak = used.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    cpu = used.ru_utime + used.ru_stime
    json.dump({"elapsed": elapsed, "cpu": cpu, "peak": peak, "said": done.stdout}, sys.stdout)
