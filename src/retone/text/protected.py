"""Spans that a rewrite must carry over exactly, and that the models never see."""

from collections.abc import Iterable

import regex

from retone.text.abuse import SWEARING

Span = tuple[int, int]

# Repeats are possessive or bounded, so that hostile punctuation takes linear time.
_PATTERNS = (
    r"^[ ]{0,3}(?P<fence>```|~~~)[^`\n]*+\n(?s:.*?)(?:(?P=fence)|\Z)",  # fenced code
    r"^[ \t]*+>(?![.:_]?[<(])[^\n\r]*+",  # a quoted line
    r"(?<=\A|\n\r?\n)(?:(?:[ ]{4}|\t)(?![ \t]*+(?:[-*+]|\d+\.)[ ])"
    r"(?=[^\n]*?[=;{}(\[_])[^\n]++\n?)+",  # indented code
    r"```(?s:.{1,2000}?)```|``[^\n]{1,500}?``|(?<!\w)`[^`\n]{1,500}+`",  # inline code
    r"\b(?i:[a-z][a-z+]{1,15}://|www\.|mailto:)"
    r"(?:[^\s<>()\"]*+\([^\s()]*+\))*+(?:[^\s<>()\"]*[^\s<>()\".,;:!?'*])?",  # a link
    r"(?<![\w.+-])[\w.+-]++@[\w-]++(?:\.[\w-]++)++",  # an e-mail address
    r"(?<![\w.-])(?:[\w-]++\.){1,8}(?:com|org|net|io|gov|edu|dev|uk|ly|py|js|ts|cpp|java|json"
    r"|ya?ml|txt|md|pdf|csv|xlsx?|docx?|html|xml|png|jpe?g|sh|exe|zip)\b"
    r"(?:/[^\s<>]*[\w/])?",  # a bare domain or a file name
    r"<[@#!:/]?[^\s<>][^<>\n]{0,300}+(?<![ ])>|&#?\w{2,8};",  # chat mentions and markup
    r"(?<![\w@*#$%&!])@\w(?:[\w.-]*\w)?|(?<![\w/])/?[ur]/\w++",  # a handle
    r"(?<![\w:]):[a-z+][a-z0-9_+-]{1,40}+:",  # an emoji code
    r"\$?\{\{[^\n]{0,200}?\}\}|\$?\{[^{}\n]{0,200}+\}|%(?:\(\w++\))?[sd]\b"
    r"|\[[A-Z][A-Z_]++\]|\$[A-Z][A-Z_]++\b",  # a placeholder
    r"(?<![\w.:>])(?:\w++(?:\.|::|->)){0,8}\w++\((?!s\))[^()\n]{0,80}+\)"
    r"|\b[^\W_]++(?:_++[^\W_]++)++\b|(?<![\w-])--[a-z][\w-]++",  # code outside backticks
    r"(?<![\w/.~])[.~]{0,2}(?:/[\w.-]*\w){2,}+|\b[A-Z]:\\\S++",  # a path
    r"(?:[\p{L}--[\p{Latin}\p{Common}]]\p{M}*+)++",  # another script
    r"[«»\p{Cs}\p{Co}\x00-\x08\x0e-\x1f]++",  # what a tokenizer or the critic would misread
)
_PROTECTED = regex.compile("|".join(_PATTERNS), regex.MULTILINE | regex.VERSION1)
_NUMBER = regex.compile(r"(?<![\w*])[-+]?[$€£¥₹#]?\p{L}{0,3}\d++(?:[.,:/-]\d++)*+%?")


def protected_spans(text: str, keep: Iterable[str] = ()) -> list[Span]:
    """Sorted spans that do not overlap. `keep` terms match as whole words, in any case."""
    spans = [match.span() for match in _PROTECTED.finditer(text)]
    for term in filter(str.strip, keep):
        pattern = rf"(?<!\w){regex.escape(term.strip())}(?!\w)"
        spans += [match.span() for match in regex.finditer(pattern, text, regex.IGNORECASE)]
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start < merged[-1][1]:
            start, earlier_end = merged.pop()
            end = max(end, earlier_end)
        merged.append((start, end))
    return merged


def numbers(text: str) -> list[str]:
    """Amounts, dates, times and versions, each with its sign or currency."""
    return [match[0] for match in _NUMBER.finditer(SWEARING.sub(" ", text))]  # not "sh1t"
