"""Link the mentions of any extractor to the titles of a wiki. Inference needs only NumPy."""
