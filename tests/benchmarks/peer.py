"""python peer.py FILE CODE: read FILE as `d`, run CODE, which sets `answer`, and print that and the times."""

import json
import sys
import time
import warnings

import pandas as pd

warnings.simplefilter("ignore")


def timed():
    start, used, names = time.time(), time.process_time(), {"pd": pd}
    names["d"] = pd.read_csv(sys.argv[1])
    exec(sys.argv[2], names)
    return float(names["answer"]), time.time() - start, time.process_time() - used


value, seconds, cpu = timed()
first = {"value": value, "finished": time.time(), "cpu": time.process_time()}
# A long first run stands for a warm one.
_, seconds, cpu = timed() if cpu < 5 else (value, seconds, cpu)
print(json.dumps(first | {"warm_seconds": seconds, "warm_cpu": cpu}))
