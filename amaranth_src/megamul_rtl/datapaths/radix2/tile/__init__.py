"""One lane and its two sub-caches: the module that is hardened once and repeated."""
