"""English words that do not make a concept: dates, quantities, generic nouns and qualifying modifiers."""

from ce_models.languages.english.stop_words import PairSet, WordSet


def _add_plurals(nouns: str) -> str:
    """Append the regular plural forms of `nouns`. A wrong form, such as "thinges", never occurs in text."""
    return " ".join(
        f"{noun} {noun}s {noun}es" + f" {noun[:-1]}ies" * noun.endswith("y") * (len(noun) > 2) for noun in nouns.split()
    )


_DAYS = "monday tuesday wednesday thursday friday saturday sunday today tonight tomorrow yesterday"

DAY_WORDS = WordSet(_DAYS)
"""These can follow any noun as adverbs, and are never the head of a term."""

DATE_WORDS = WordSet(
    _DAYS
    + """
    january february march april may june july august september october november december
    jan feb mar apr jun jul aug sep sept oct nov dec mondays tuesdays wednesdays thursdays fridays saturdays sundays
    a.m. p.m. gmt utc est edt pst pdt bc bce ad ce mid q1 q2 q3 q4
    """
    + _add_plurals(
        """
        second minute hour day week weekend fortnight month quarter year decade century morning afternoon evening
        night noon midnight summer autumn winter qtr mth yr hr min sec
        """
    )
)

QUANTITY_WORDS = WordSet(
    """
    zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen
    eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety half first third fourth fifth sixth
    seventh eighth ninth tenth thirds mln bln bn mn pct percent pc cts stg feet lb lbs oz kg mg ml mm cm km nm mph
    kph ft sq mmol mol rpm kw kwh mw mwh gw hz khz mhz ghz kb mb gb tb ms bpd kms
    kda kbit mbit gbit kbps mbps gbps kib mib gib kj mj kcal kpa mpa gpa kv mv mah kev mev gev tev ppm ppb μm μg μl
    """
    + _add_plurals(
        """
        dozen hundred thousand million billion trillion cent dollar dlr pound yen franc ton tonne gram kilo kilogram
        ounce litre liter gallon metre meter kilometre kilometer centimetre centimeter mile inch acre hectare
        """
    )
)

GENERIC_NOUNS = WordSet(
    """
    people men women basis bases criteria criterion phenomena analyses hypotheses means series news vs ie eg cf etc
    hi hello hey thanks lol ok okay yes yeah sorry wow ones others avg approx misc nil null true false worth tens
    """
    + _add_plurals(
        """
        ability absence abstract access accordance account accumulation achievement act action activity addition
        adjustment adoption advance advancement advantage advice aftermath agenda aim alternative amount analysis
        announcement answer appearance appendix applicability application approach approval area argument arrangement
        arrival article aspect assessment assistance assumption attempt attention author availability avenue average
        awareness background beginning behalf behavior behaviour belief benefit bit bottom bulk bunch burden capability
        capacity case category cause caution caveat challenge chance change chapter characteristic choice circumstance
        claim clarification collection combination comment commitment company comparison completion complexity component
        concept concern conclusion condition confusion conjunction connection consequence consideration consistency
        content context continuity contrast contribution convenience corner count country couple course creation date
        deal decision decline decrease default definition degradation degree demonstration description detail
        determination development difference difficulty direction disadvantage discrepancy discussion distinction
        diversity drawback drop duration effect effectiveness efficiency effort element emergence emphasis end
        enhancement entirety equation equivalent estimate evaluation event evidence example exception excess exclusion
        existence expansion expectation experience experiment explanation extent facility fact factor failure faith fall
        favor favour fear feasibility feature feeling field fig figure finding firm flexibility focus folk following
        form formulation front function future gain gap goal group guarantee guidance guideline guy hand help hope idea
        ideal identification impact implication importance improvement inability inception incident inclusion increase
        indication indicator individual influence information input insight instance intent intention introduction
        investigation involvement issue item kind lack left length level life likelihood limit limitation line link list
        literature location look lot magnitude majority man manner matter maximum mean meaning meantime measure meeting
        member mention method middle mind minimum mistake mix modification moment move name nation nature need note
        notion number objection objective observation occasion occurrence official operation opinion opportunity option
        order orientation outcome outlook output overview page pair paper paragraph part participant participation past
        pause percentage performance period person perspective phase phenomenon picture piece place plan plenty point
        portion position possibility potential practice preference preparation presence present principle priority
        problem procedure process progress promise property proportion proposal purpose quality quantity question range
        rate rationale reaction reality reason reception recommendation reduction reference regard rejection relation
        relationship relevance remainder remark removal replacement report reputation requirement research respect
        response responsibility rest restriction result resurgence review right rise risk robustness role round sake
        satisfaction scale scenario scene scheme scope section selection sense set setting severity shift shortcoming
        side significance similarity situation size solution sort source spite spokesman spokesperson spokeswoman stage
        start starting statement status step stop strategy study stuff subject success suggestion suitability suite sum
        summary support system table talk task technique tendency term thing thought threat time timing tip top topic
        total touch tradeoff trend trouble try turn turning type understanding unit update upswing urgency usage use
        usefulness utilization validity value variability variant variation variety version view viewpoint visit way
        weakness whole woman word work world worry
        """
    )
)
"""These name nothing alone. In a compound they can: "use case", "heat source"."""

QUALIFIERS = WordSet(
    """
    abundant acceptable accurate actual additional adequate affected aforementioned alleged amazing ample annoying
    apparent applicable appropriate approximate arbitrary associated attractive available awesome awful bad beautiful
    best better big bigger biggest brief broad broader careful certain challenging cheap cheaper cheapest clear
    comparable compelling competitive complete complicated comprehensive considerable consistent controversial
    convenient conventional correct corresponding costly crucial current customary dangerous decent decreased dedicated
    deliberate designated desirable desired detailed different difficult distinct diverse dramatic drastic earlier
    earliest easier easy effective efficient elegant eligible enhanced enormous entire essential established eventual
    exact excellent excessive exciting existing expected expensive extensive extra famous fantastic favorable favorite
    favourable favourite fewer fewest final following former frequent fresh future general given good great greater
    greatest handy happy harmful hefty helpful higher highest hopeful horrible huge hypothetical identical immediate
    important impressive improved inadequate inappropriate incorrect increased increasing individual inexpensive
    innovative insufficient interesting key known large larger largest last latest latter leading legitimate less lesser
    likely limited little longer longest lower lowest main major massive maximum meaningful mere minimal minimum minor
    moderate modest multiple nearby necessary new newer newest next nice normal notable notorious novel numerous
    observed obvious occasional old older oldest ongoing original outstanding overall particular past perfect planned
    plausible poor popular possible potential powerful practical precise preferred preliminary present prestigious
    previous prior prominent promising proper proposed quick rapid realistic reasonable recent recommended reduced
    related relevant reliable remaining remarkable renowned reported required respective resulting satisfactory selected
    separate serious severe sharp shorter significant similar simple simpler simplest single sizable sizeable slight
    slightest small smaller smallest sophisticated specific specified steady straightforward strict stringent strong
    stronger strongest subsequent substantial successful sufficient suitable superior tentative terrible thorough timely
    tiny total tough traditional tremendous typical underlying unexpected unique unnecessary unprecedented unusual
    upcoming useful usual valid valuable vast vital weak weaker well whole wide wider widespread wonderful worse worst
    wrong
    """
)
"""Modifiers that evaluate, compare or refer, as in "cheap energy". They do not name a class, as "renewable" does."""

FIXED_PAIRS = PairSet(
    """
    large-language big-data big-bang small-business small-intestine large-intestine small-molecule small-cell
    single-cell single-crystal single-sign multiple-sclerosis multiple-regression key-value key-pair key-exchange
    key-management current-account current-density current-source potential-energy potential-well prior-distribution
    prior-art lower-bound lower-limb maximum-likelihood minimum-wage minimum-spanning strong-force weak-force
    weak-supervision essential-oil vital-signs leading-edge expected-value effective-field major-depressive
    """
)
"""Pairs of words that begin a term, although the first is in `QUALIFIERS`."""

JOB_TITLES = WordSet(
    """
    administrator adviser advisor ambassador ceo chair chairman chairwoman chancellor commissioner director editor
    engineer executive governor manager mayor minister officer premier president professor representative secretary
    senator treasurer
    """
)
"""A capitalized phrase with one of these as its head names a role, and not an organization."""
