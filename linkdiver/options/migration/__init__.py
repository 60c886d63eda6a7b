"""Makes a new linkdiver.toml, and takes over the settings of other link checkers."""
