"""What lanes for any modulus add. Each block here wraps its Solinas twin, and picks one by ``prime``."""
