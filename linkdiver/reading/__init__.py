"""From a reply to its Reading. A check, a dive and a worker each use one Reader, with their own choice of steps."""
