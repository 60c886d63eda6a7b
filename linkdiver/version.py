VERSION = "0.3.0"
DEFAULT_USER_AGENT = f"Mozilla/5.0 (compatible; linkdiver/{VERSION})"
