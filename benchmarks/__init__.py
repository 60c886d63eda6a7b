"""`make benchmark` runs this package. The other modules here each time one feature, and run by themselves."""
