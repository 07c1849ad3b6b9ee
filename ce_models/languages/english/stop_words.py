"""English stop words, grouped by how strictly they are excluded from mentions."""

import numpy as np

from ce_models.documents import Mask
from ce_models.text.hash_index import HashIndex
from ce_models.text.tokenizer import BOUNDARY, HYPHENATED, Tokens, tokenize

_CLAUSE_WORDS = """
    although am are aren't be because been being can't cannot could couldn't did didn't do does doesn't don't
    e.g. had hadn't has hasn't have haven't having he hence her hers herself him himself his however i.e. if is
    isn't it its itself meanwhile might moreover must nevertheless shall she should shouldn't than that their
    theirs them themselves there thereafter thereby therefore these they this those though thus unless was
    wasn't we were weren't when whence whenever where whereafter whereas whereby wherein whereupon wherever
    whether which while who whoever whom whose why won't would wouldn't
"""
_FUNCTION_WORDS = """
    a about above according across after afterwards again against al all almost alone along already also always
    among amongst an and another any anybody anyhow anyone anything anyway anywhere around as at became become
    becomes becoming before beforehand behind below beneath beside besides between beyond both but by despite
    doing done down during each either else elsewhere enough et etc even ever every everybody everyone
    everything everywhere except few for formerly from further get give go he'd he'll here hereafter hereby
    herein hereupon how i i'd i'll i'm i've in including indeed inside instead into just keep latterly ll made
    many me more most mostly much my myself namely neither never no nobody none noone nor not nothing now nowhere
    of off often on once only onto or other others otherwise our ours ourselves out outside over own per perhaps
    please put quite rather really regarding same say see seem seemed seeming seems several she'd she'll since
    so some somebody somehow someone something sometime sometimes somewhere such take the then thence therein
    thereupon they'd they'll they're they've through throughout thru to together too toward towards under until
    up upon us using various ve versus very via vs we'd we'll we're we've what whatever whither with within
    without yet you you'd you'll you're you've your yours yourself yourselves
"""
_LIGHT_WORDS = """
    amount back bottom ca call can due eight eleven empty fifteen fifty first five former forty four front full
    hundred last latter least less make may mine move name next nine one part re second serious show side six
    sixty still ten third three top twelve twenty two used well whole will
"""


class WordSet:
    def __init__(self, words: str) -> None:
        tokens = tokenize(words.split())
        self._index = HashIndex(np.unique(tokens.words[tokens.shapes != BOUNDARY]))

    def contains(self, tokens: Tokens) -> Mask:
        """Test whether each of `tokens` is in the set, ignoring case and accents."""
        return tokens.find_words(self._index)


class PairSet:
    def __init__(self, pairs: str) -> None:
        """Each of `pairs` is two words joined by a hyphen."""
        tokens = tokenize(pairs.split())
        self._index = HashIndex(np.unique(tokens.pairs[np.flatnonzero(tokens.gaps == HYPHENATED) - 1]))

    def contains(self, tokens: Tokens) -> Mask:
        """Test whether each of `tokens`, with its successor, is in the set."""
        return self._index.contains(tokens.pairs)


CLAUSE_WORDS = WordSet(_CLAUSE_WORDS)
"""No candidate of the `fast` model contains one of these in lower case."""
FUNCTION_WORDS = WordSet(_CLAUSE_WORDS + _FUNCTION_WORDS)
"""No candidate of the `fast` model starts or ends with one of these in lower case."""
STOP_WORDS = WordSet(_CLAUSE_WORDS + _FUNCTION_WORDS + _LIGHT_WORDS)
"""No mention consists only of these. "spare part" and "top speed" are allowed."""
ACRONYMS = WordSet("us who")
"""In upper case these are names, even next to other upper-case words."""
