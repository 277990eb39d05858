"""The `lockstep` command of the wheel. It becomes the program that lies beside this file."""

import os
import shutil
import sys
from pathlib import Path


def main() -> None:
    program = Path(__file__).with_name("lockstep")
    # Replay commands start with this name.
    name = str(program) if __name__ == "__main__" else sys.argv[0]
    os.execv(program, ["lockstep" if shutil.which("lockstep") == name else name, *sys.argv[1:]])


if __name__ == "__main__":
    main()
