"""How it is shown: a document, and its formats."""
