"""The words that English adds to the names of people and companies."""

from ce_models.languages.english.plurals import parse_word_set

HONORIFICS = parse_word_set("dr miss mr mrs ms prof professor sir president senator sen chancellor minister")
"""These mark a person even for a model without types."""

PERSON_TITLES = HONORIFICS | parse_word_set("""
    adm admiral ambassador capt captain ceo chairman chairwoman coach col colonel commissioner congressman
    congresswoman dame director gen general gov governor judge justice lieutenant lt mayor premier rep representative
    rev reverend secretary sergeant sgt speaker spokesman spokeswoman
""")
"""Ranks of nobility are absent, because they distinguish people: "King George", "Prince George"."""

SPOUSE_TITLES = parse_word_set("mrs")
"""With a surname alone, these often refer to another person than the surname does."""

GENERATION_SUFFIXES = parse_word_set("jr sr")

LEGAL_SUFFIXES = parse_word_set("""
    ab ag bhd bv co company corp corporation gmbh inc incorporated kk limited llc llp lp ltd nv oy plc pty sa spa
""")

# The subsets below omit the suffixes that are ambiguous in their use, such as "company", "spa" and "PLC".
DROPPED_LEGAL_SUFFIXES = parse_word_set("ab ag co corp corporation gmbh inc llc ltd nv plc sa spa")
"""The linker looks a name up without one of these."""
CERTAIN_LEGAL_SUFFIXES = parse_word_set("co corp gmbh inc llc ltd plc")
"""A mention does not end just before one of these."""
BARE_LEGAL_SUFFIXES = parse_word_set("Co Co. Corp Corp. CORP Inc Inc. INC Ltd Ltd. LTD Plc")
"""In these spellings, a suffix alone is a fragment of a name, and gets no link."""

COMPANY_DESCRIPTORS = LEGAL_SUFFIXES | parse_word_set("""
    & aircraft airlines airways and associates bancorp brands bros brothers communications computer computers
    electronics energy engineering enterprises foods group holding holdings industries international laboratories labs
    logistics manufacturing motor motors networks partners petroleum pharmaceuticals resources robotics software
    solutions systems technologies technology
""")
"""A company's short name omits these."""
