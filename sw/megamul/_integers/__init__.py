"""Big integers as convolutions of digits: products, and arithmetic modulo a big number."""
