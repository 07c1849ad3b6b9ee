"""Singularize English nouns by suffix rules and lists of exceptions."""

import re


def parse_word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_NOT_PLURAL = """
    abdomen acumen aegis afterwards albumen alias always amen asbestos atlas bellows besides bias biceps
    billiards bitumen canvas carmen chaos christmas clothes corps cosmos diabetes does dolmen ethos faeces
    feces foramen forceps headquarters herpes hymen lens lumen means measles mores mumps news odds omen
    overseas pancreas pathos perhaps rabies ramen regimen rickets rumen scabies semen sometimes specimen
    stamen thanks thermos towards whereas yemen
"""
_FIELDS = """
    acoustics aeronautics aesthetics analytics athletics ballistics civics classics diagnostics dynamics
    economics electronics ethics forensics genetics geriatrics graphics gymnastics hydraulics kinematics
    kinetics linguistics logistics mathematics mechanics numerics obstetrics olympics optics paediatrics
    pediatrics phonetics physics pneumatics poetics politics pragmatics robotics semantics statics
    statistics systematics tectonics therapeutics
"""
# Only names whose apparent singular would collide with another word or name are listed.
_NAMES = """
    abrams adams alps andreas andrews angeles ares argos arkansas athens billings bowers brookes byrnes
    carlos charles clements collins connors cortes daniels davies delos dickens douglas dumas edmonds
    edmunds edwards elias evans flores frances georges gibbons griffiths hamas hans hawkes hays helens
    hobbes hodges holmes hopkins hughes humphreys indies isaacs jacobs james jeffreys jenkins jens johns
    jonas jones jules kansas laos laurens leeds lucas lyons madras marcos mars mathews matthews meyers
    michaels morales moses naples nicholas nicolas niles nils owens parkes parsons perkins peters
    philippines philips phillips reeves reynolds rhodes richards robbins roberts rodgers rogers rubens
    salinas samos samuels santos saunders simmons simons starbucks stephens stevens stokes taos texas thebes
    thomas tomas torres vegas vestas wales walters watkins wilkins williams
"""
_INVARIANT = parse_word_set(_NOT_PLURAL + _FIELDS + _NAMES)

_IRREGULAR = """
    apices:apex appendices:appendix axes:axis beaux:beau bureaux:bureau busses:bus cervices:cervix
    chateaux:chateau codices:codex corpora:corpus cortices:cortex crises:crisis dormice:dormouse elves:elf
    emphases:emphasis feet:foot foramina:foramen gases:gas gasses:gas geese:goose genera:genus helices:helix
    ibises:ibis indices:index irises:iris larynges:larynx lemmata:lemma lice:louse lives:life lorises:loris
    matrices:matrix men:man meninges:meninx metropolises:metropolis mice:mouse miseries:misery monies:money
    nurseries:nursery oases:oasis oxen:ox pelvises:pelvis penises:penis phalanges:phalanx plateaux:plateau
    quizzes:quiz rhinoceroses:rhinoceros schemata:schema simplices:simplex somata:soma stigmata:stigma
    stomata:stoma synopses:synopsis tableaux:tableau teeth:tooth testes:testis vertices:vertex
    vortices:vortex
"""
_PLAIN_S = """
    abuses aches ads alibis alkalis aloes apis archdioceses aussies avalanches backaches bayous bengalis
    bikinis birdies bogies brioches brownies budgies caches calories canoes cartouches cheeses cliches
    collies comics cookies cpus creches crevasses curies delis dies dioceses douches earaches emojis emus
    excuses eyries fiches floes foes foodies freebies genies goalies gpus gurus haikus headaches hindus
    hippies hoes hoodies impasses ins iraqis israelis kilocalories kiwis lies magpies menus misuses mousses
    moustaches movies muses mustaches nazis neckties newbies niches oboes pakistanis pastiches pies pixies
    posses prairies psyches quiches rabbis recluses refuses reuses reveries roadies roes rookies ruses
    safaris saris saudis selfies semis skis sloes smoothies somalis sorties sufis sunnis talkies taxis
    throes ties tipis toes toothaches tranches tsunamis tutus ups uses wadis webcomics wikis woes yogis
    yuppies zombies zulus
"""
_IN_US = """
    alumni alveoli annuli asci bacilli bronchi cacti calculi cocci emboli foci fungi glomeruli gyri
    hippocampi humeri loci menisci microvilli moduli nuclei nucleoli octopi papyri radii sarcophagi stimuli
    sulci syllabi termini thalami thrombi thymi tori tumuli uteri villi
"""
_IN_UM = """
    addenda antisera aquaria atria bacteria cerebella cilia colloquia consortia crania crematoria curricula
    data dicta endothelia epithelia equilibria errata flagella fora maxima media memoranda millennia minima
    moratoria mycelia optima ova phyla primordia quanta referenda septa sera spectra stadia strata symposia
"""
_IN_ON = "automata criteria ganglia mitochondria phenomena octahedra polyhedra taxa tetrahedra spermatozoa"

_SINGULARS = {
    **{word: word[:-1] for word in _PLAIN_S.split()},
    **{word: word[:-1] + "us" for word in _IN_US.split()},
    **{word: word[:-1] + "um" for word in _IN_UM.split()},
    **{word: word[:-1] + "on" for word in _IN_ON.split()},
    **{plural: word for plural, _, word in (pair.partition(":") for pair in _IRREGULAR.split())},
}

_SINGULAR_ENDINGS = "ss us is species series omics physics dynamics genetics informatics tronics"
_BEFORE_F = "cal dwar hal hoo lea loa scar sel shea shel thie whar wol"
_BEFORE_ES = "alias atlas bias canvas ch lens o sh ss tz us x zz"
_BEFORE_IS = """
    anastomos cytos fibros genes gnos meios mitos morphos mycos neuros psychos scleros stas stenos symbios
    thes thrombos ys zoonos
"""
# Maps a suffix to its replacement. The longest matching suffix is used, so the rules also apply to compounds.
_ENDINGS = {
    **{ending: ending for ending in _SINGULAR_ENDINGS.split()},
    **{f"{stem}ves": f"{stem}f" for stem in _BEFORE_F.split()},
    **{f"{stem}ves": f"{stem}fe" for stem in ("kni", "wi")},
    **{f"{stem}es": stem for stem in _BEFORE_ES.split()},
    **{f"{stem}es": f"{stem}e" for stem in ("aus", "ous", "fus", "sho")},
    **{f"{stem}es": f"{stem}is" for stem in _BEFORE_IS.split()},
    "s": "",
    "ies": "y",
    "eaus": "eau",
    "ae": "a",
    "men": "man",
    "children": "child",
    "nuclei": "nucleus",
    "cocci": "coccus",
    "bacilli": "bacillus",
    "bacteria": "bacterium",
}
_ENDING = re.compile("|".join(sorted((ending[::-1] for ending in _ENDINGS), key=len, reverse=True)))

PLURAL_ENDINGS = ("s", *(ending for ending in _ENDINGS if not ending.endswith("s")))
IRREGULAR_PLURALS = frozenset(_SINGULARS)
"""`singularize` changes only these words, and those that end in one of `PLURAL_ENDINGS`."""

ONSET = "(?:[bcfgp][lr]|[dt]r|[cgkprstw]h|s[cklmnptw]|[dt]w|[gk]n|wr|ts|cz|s[cpt]r|spl|[st]hr|sch|[^aeiouy])?"
"""Matches the consonant clusters that can start an English word."""
_WORD_START = re.compile(ONSET + "[aeiouyà-ÿ]")
_MAX_INITIALISM_LENGTH = 5


def singularize(word: str) -> str:
    """Return the singular of the lower-case `word`, or `word` itself if it is not a plural."""
    if word in _SINGULARS:
        return _SINGULARS[word]
    if len(word) < 4 or word in _INVARIANT or not (match := _ENDING.match(word[::-1])):
        return word
    # The final "s" of an initialism such as "https" or "cmos" is not a plural.
    if len(word) <= _MAX_INITIALISM_LENGTH and not _WORD_START.match(word):
        return word
    return word[: -match.end()] + _ENDINGS[match[0][::-1]]
