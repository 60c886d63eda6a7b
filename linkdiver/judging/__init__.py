"""The end of a run: every link gets its verdict, and is compared with the previous run."""
