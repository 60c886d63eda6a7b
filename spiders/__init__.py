"""The spiders. Installed as `linkdiver.spiders`."""
