"""The heads of phrases that tell when something was reported, or by whom, and are rarely what a text is about."""

TIME_NOUNS = """
    time minute hour morning afternoon evening night day week weekend month quarter half year period
    monday tuesday wednesday thursday friday saturday sunday
    january february march april may june july august september october november december"""

ATTRIBUTION_NOUNS = """
    source analyst economist expert observer official spokesman spokeswoman spokesperson representative lawyer
    executive director chairman president manager dealer trader broker banker reporter
    conference interview statement"""
