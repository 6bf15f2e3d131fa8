"""Lexical substitution (Helbig, Troiano and Klinger 2020); see docs/lexical.md."""
