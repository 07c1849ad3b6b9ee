"""Export stored documents in the formats that need tokens and part-of-speech tags."""
