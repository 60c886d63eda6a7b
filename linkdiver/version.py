VERSION = "0.1.0"
DEFAULT_USER_AGENT = f"Mozilla/5.0 (compatible; linkdiver/{VERSION})"
