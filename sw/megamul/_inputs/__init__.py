"""What users type and save: operands, messages, TOML, and names that may be misspelt."""
