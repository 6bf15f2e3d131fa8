"""The `retone` command."""

import logging
import sys

from retone.cli import evaluate, helbig, prepare, serve, train, xie
from retone.cli.commands import app
from retone.cli.files import with_ray_address
from retone.errors import RetoneError

app.command()(serve.serve)
train.app.add_typer(helbig.training)
evaluate.app.add_typer(helbig.evaluation)
train.app.command()(prepare.prepare)
evaluate.app.command()(xie.xie)
app.add_typer(train.app, name="train")
app.add_typer(evaluate.app, name="eval")

_TRAIN_EXTRA = {
    *("accelerate", "peft", "scipy", "sklearn", "torch", "transformers"),
    *("matplotlib", "rouge_score", "sacrebleu"),
}


def main() -> None:
    log = logging.getLogger("retone")
    log.addHandler(logging.StreamHandler())
    log.setLevel(logging.INFO)
    log.propagate = False
    try:
        app(with_ray_address(sys.argv[1:]))
    except RetoneError as error:
        _fail(str(error))
    except OSError as error:
        _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except ModuleNotFoundError as error:
        if (error.name or "").partition(".")[0] not in _TRAIN_EXTRA:
            raise
        _fail('this needs the train extra: run `pip install ".[train]"` in retone\'s folder')


def _fail(message: str) -> None:
    print("retone:", " ".join(message.split()), file=sys.stderr)
    sys.exit(2)
