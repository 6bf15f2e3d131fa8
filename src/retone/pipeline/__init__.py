"""From a text to a result: read, plan, propose, check, rank."""
