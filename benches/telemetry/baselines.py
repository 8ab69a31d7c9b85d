"""The plain ways to read telemetry in Python. Prints the milliseconds that one of them takes.

python3 baselines.py json FILE
python3 baselines.py ibt FILE VARIABLE...
"""

import json
import sys
import time


def parse_lines(path: str) -> float:
    """Only parse each line, and keep nothing."""
    started = time.perf_counter()
    with open(path, encoding="utf-8") as lines:
        for line in lines:
            json.loads(line)
    return time.perf_counter() - started


def read_columns(path: str, variables: list[str]) -> float:
    """Only read the variables, with pyirsdk's fastest call."""
    import irsdk  # type: ignore[import-untyped, import-not-found, unused-ignore]

    started = time.perf_counter()
    file = irsdk.IBT()
    file.open(path)
    for variable in variables:
        if not file.get_all(variable):
            sys.exit(f"{path} has no {variable}")
    return time.perf_counter() - started


if __name__ == "__main__":
    kind, path, *variables = sys.argv[1:]
    print(
        1000 * (parse_lines(path) if kind == "json" else read_columns(path, variables))
    )
