"""Times `import tensorflow` under `legacy-train run`, beside plain Python importing TensorFlow and tf-keras.

python tools/import_time.py [ROUNDS]
"""

import os
import statistics
import subprocess
import sys

COMMANDS = {
    "python": [sys.executable, "-c", "import tensorflow, tf_keras"],
    "run --tf 1": [sys.executable, "-m", "legacy_train", "run", "-c", "import tensorflow"],
    "run --tf 2": [sys.executable, "-m", "legacy_train", "run", "--tf", "2", "-c", "import tensorflow"],
}


def seconds(command: list[str]) -> float:
    """Processor time, which other load on the machine disturbs less than it does the clock."""
    start = sum(os.times()[2:4])
    subprocess.run(command, check=True, capture_output=True, env={**os.environ, "TF_USE_LEGACY_KERAS": "1"})
    return sum(os.times()[2:4]) - start


def main() -> None:
    count = int(sys.argv[1]) if len(sys.argv) > 1 else 5
    rounds = [{name: seconds(command) for name, command in COMMANDS.items()} for _ in range(count)]
    medians = {name: statistics.median(times[name] for times in rounds) for name in COMMANDS}
    for name, median in medians.items():
        print(f"{name:<12}{median:6.2f} s{median / medians['python']:6.2f} times")


if __name__ == "__main__":
    main()
