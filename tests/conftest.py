import os
import subprocess
import sys
from functools import wraps
from pathlib import Path

import pytest
from hypothesis import settings
from serving import KEY, serving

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


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """`retone serve` with its defaults."""
    with serving(tmp_path_factory.mktemp("server")) as running:
        yield running


@pytest.fixture(scope="session")
def deployed(tmp_path_factory):
    """`retone serve` as behind a proxy, with a key and a small queue."""
    names = "--allow-host", "tone.test", "--allow-origin", "https://chat.test"
    with serving(tmp_path_factory.mktemp("deployed"), *names, "--queue", "2", key=KEY) as running:
        yield running


@pytest.fixture
def interrupt(monkeypatch):
    """Presses Ctrl-C once during training. Gives a list of whether each pass was a training one."""

    def arm(model_class, at_step):
        forward, steps = model_class.forward, []

        @wraps(forward)
        def dying(model, **batch):
            steps.append(model.training)
            if len(steps) == at_step:
                raise KeyboardInterrupt
            return forward(model, **batch)

        monkeypatch.setattr(model_class, "forward", dying)
        return steps

    return arm
