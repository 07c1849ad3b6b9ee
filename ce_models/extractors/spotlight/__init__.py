"""DBpedia Spotlight, the second weak labeller of Shvets and Wanner (2020), section 4.2."""
