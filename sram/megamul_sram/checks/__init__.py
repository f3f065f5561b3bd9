"""DRC and LVS of a macro's inside, by other people's rules: ChipFoundry's decks, and Magic's extraction."""
