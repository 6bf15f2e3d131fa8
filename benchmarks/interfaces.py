"""Every feature through every interface, on texts of each size."""

import json
import re
import subprocess
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx
from timing import RETONE, command, row, seconds

FEATURES = {"detect": {}, "soften": {}, "rewrite": {"to": "neutral"}, "ladder": {}}


@contextmanager
def server():
    process = subprocess.Popen([*RETONE, "serve", "--port", "0"], stderr=subprocess.PIPE, text=True)
    try:
        url = next(
            found[1] for line in process.stderr if (found := re.search(r"serving at (\S+)", line))
        )
        with httpx.Client(base_url=url, timeout=600, trust_env=False) as http:
            http.post("/v1/soften", json={"text": "This damn thing is broken."})
            yield http
    finally:
        process.terminate()
        process.wait()


def on_file(feature, texts, *flags):
    with TemporaryDirectory() as folder:
        source, output = Path(folder, "in.jsonl"), Path(folder, "out.jsonl")
        source.write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
        return command(*RETONE, feature, *flags, "--input", source, "--output", output)


def time_interfaces(tone, texts):
    """Prints seconds. `texts` maps a size's name to a text."""
    row("Feature", "Text", "Python", "HTTP", "Command", "File", "Command's peak memory")
    with server() as http:
        for feature, options in FEATURES.items():
            flags = [f"--{name}={value}" for name, value in options.items()]
            for size, text in texts.items():
                python = seconds(getattr(tone, feature), text, *options.values())
                response = http.post(f"/v1/{feature}", json={"text": text, **options})
                over_http = response.raise_for_status().elapsed.total_seconds()
                whole, memory = command(*RETONE, feature, *flags, text=text)
                file = "" if feature == "ladder" else f"{on_file(feature, [text], *flags)[0]:.2f}"
                times = (f"{took:.2f}" for took in (python, over_http, whole))
                row(feature, size, *times, file, f"{memory:.0f} MB")
