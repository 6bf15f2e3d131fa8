import json
import os
import pty
import subprocess
import sys

import pytest


def test_a_pipe_gets_the_text_alone_with_its_line_ends(retone):
    done = retone("soften", stdin="Why the hell is Martín’s build broken?\r\n".encode())
    assert (done.returncode, done.stdout.decode()) == (0, "Why is Martín’s build broken?\r\n")


def test_a_refusal_prints_nothing_to_pass_on(retone):
    done = retone("soften", "I will find you and break your legs.")
    assert (done.returncode, done.stdout) == (1, b"")
    assert b"threat" in done.stderr


def test_several_targets_give_one_result_each(retone):
    done = retone("rewrite", "The train is late.", "--to", "ANGER", "--to", "sadness", "--json")
    assert [result["target_emotion"] for result in json.loads(done.stdout)] == ["anger", "sadness"]


def test_a_terminal_gets_bars_and_none_of_the_texts_escapes():
    reader, terminal = pty.openpty()
    command = [sys.executable, "-m", "retone", "detect", "I love this \x1b]0;title\x07"]
    subprocess.run(command, stdout=terminal, check=True)
    shown = os.read(reader, 1 << 16).decode()
    assert "█" in shown and "love" in shown and "\x1b]" not in shown


def test_the_printed_graph_can_be_read_back(retone, tmp_path):
    (tmp_path / "xie.json").write_bytes(retone("graph", "--graph", "xie", "--json").stdout)
    assert b"anger -> disgust" in retone("graph", "--graph", tmp_path / "xie.json", "--dot").stdout


@pytest.mark.parametrize(
    ("arguments", "stdin", "cause"),
    [
        (["rewrite", "Hi", "--to", "angry"], b"", "did you mean anger"),
        (["rewrite", "Hi"], b"", "--to"),
        (["soften"], b"a" * 200_000, "100,000 characters"),
        (["soften"], b"caf\xe9", "UTF-8"),
        (["soften", "Hi", "--model", "nowhere"], b"", "not a retone model"),
        (["soften", "Hi", "--graph", "nowhere"], b"", "cannot use the graph"),
        (["soften", "Hi", "--engine", "magic"], b"", "unknown engine"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_wrong_call_gets_one_line(retone, arguments, stdin, cause):
    done = retone(*arguments, stdin=stdin)
    assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (2, b"", 1)
    assert cause in done.stderr.decode()


def imported_by(code):
    report = f"{code}; import sys; print(*sys.modules)"
    return set(subprocess.check_output([sys.executable, "-c", report], text=True).split())


def test_the_command_line_loads_no_model_library_until_it_must():
    assert not imported_by("import retone.cli") & {"numpy", "onnxruntime", "tokenizers"}


def test_rewriting_imports_no_torch():
    loaded = imported_by("import retone; retone.Retone().soften('This damn thing is broken.')")
    assert "onnxruntime" in loaded and "torch" not in loaded
