"""Render wikitext to plain text with the offsets of its links."""

from beam_jobs.readers.mediawiki.wikitext.render import RENDERER_VERSION, render_wikitext
from beam_jobs.readers.mediawiki.wikitext.site import Site

__all__ = ["RENDERER_VERSION", "Site", "render_wikitext"]
