"""What commands mean, on any datapath: encoding, legality, registers, where words lie, and port traffic."""
