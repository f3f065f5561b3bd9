"""Products of natural numbers on a chip that works on lines. It keeps no spectra on the host: digits are
quicker to transform again than words are to send."""
