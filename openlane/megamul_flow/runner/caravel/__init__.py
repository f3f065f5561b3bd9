"""What a bank and Caravel's wrapper need in place of the steps of a tile and a spine."""
