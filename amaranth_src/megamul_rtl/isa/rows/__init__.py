"""The commands on rows of words, a stage to a pass. The radix-2 datapath runs them."""
