"""What every datapath shows a host: the ports, the command decoder and the register file."""
