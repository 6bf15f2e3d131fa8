"""Plain-text work: sentences, protected spans, edits and word lists. No models."""
