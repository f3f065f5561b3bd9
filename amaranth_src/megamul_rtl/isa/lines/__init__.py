"""The commands on lines of words, several stages to a pass. The high-radix datapath runs them."""
