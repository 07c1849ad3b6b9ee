"""Read MediaWiki XML dumps."""
