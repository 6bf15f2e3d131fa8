"""Repeats the experiments of Helbig, Troiano and Klinger (2020); see docs/helbig.md."""
