"""The programs that run inside OpenRAM's own environment. The rest of megamul never imports them."""
