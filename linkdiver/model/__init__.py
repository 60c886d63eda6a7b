"""The words that all other packages use: URLs, documents, outcomes, verdicts and coverage. Nothing here does I/O."""
