"""Opens the WordNet that is installed: the system's, or NLTK's."""

import os
import warnings
from io import StringIO
from pathlib import Path
from typing import Any

import nltk
from nltk.corpus.reader.wordnet import WordNetCorpusReader

from retone.errors import ModelError

_SYSTEM_FOLDER = "/usr/share/wordnet"
_FILES_OF_LEXICOGRAPHERS = 45


class _Reader(WordNetCorpusReader):  # type: ignore[misc]
    """Needs neither `lexnames` nor `index.sense`, which Debian's WordNet lacks."""

    def open(self, file: str) -> Any:
        if file == "lexnames":
            return StringIO("".join(f"{n} - 0\n" for n in range(_FILES_OF_LEXICOGRAPHERS)))
        return super().open(file)

    def map_wn(self, version: str = "wordnet") -> None:
        return None


def open_wordnet() -> _Reader:
    folder = Path(os.environ.get("WNSEARCHDIR") or _SYSTEM_FOLDER)
    try:
        if (folder / "data.noun").is_file():
            nltk.data.path.append(str(folder))  # NLTK reads only below its data paths
            root = str(folder)
        else:
            root = nltk.data.find("corpora/wordnet/")
        with warnings.catch_warnings(action="ignore"):  # that it has no other languages
            return _Reader(root, None)
    except (LookupError, OSError):
        raise ModelError(
            "this needs WordNet: run `python -m nltk.downloader wordnet`, or install "
            "wordnet-base, or set WNSEARCHDIR to the folder that holds data.noun"
        ) from None
