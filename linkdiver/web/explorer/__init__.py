"""What the explorer shows of a run, and what people save in it."""
