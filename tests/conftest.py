import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

from retone import Retone

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def tone():
    return Retone()


@pytest.fixture(scope="session")
def retone():
    """Runs the installed command."""

    def run(*arguments, stdin=b"", **environment):
        command = [Path(sys.executable).with_name("retone"), *map(str, arguments)]
        environment = os.environ | {name: str(value) for name, value in environment.items()}
        return subprocess.run(command, input=stdin, capture_output=True, env=environment)

    return run
