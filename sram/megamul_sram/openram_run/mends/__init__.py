"""Changes to what OpenRAM 1.2.48 draws, so that a macro reads at every corner and keeps the foundry's rules.

None moves a macro's outline. Lengths are in µm, as in OpenRAM.
"""
