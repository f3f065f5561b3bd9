"""What we write for users: keys and ciphertexts, and any file, whole or not at all."""
