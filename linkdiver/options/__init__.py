"""How options are declared, and read from flags, spider arguments and the configuration file."""
