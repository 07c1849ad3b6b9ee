"""Renderers for the templates that display words of a sentence. Dumps contain only the unexpanded calls."""

import re
from functools import lru_cache

from beam_jobs.readers.mediawiki.wikitext import quantities
from beam_jobs.readers.mediawiki.wikitext.arguments import TemplateArguments, TemplateRenderer


def _make_formatter(text: str) -> TemplateRenderer:
    """Return a renderer that replaces `$1`, `$2` and so on in `text` with the positional arguments."""
    return lambda arguments: re.sub(r"\$(\d)", lambda slot: arguments[slot[1]], text)


def _select_first(*keys: str) -> TemplateRenderer:
    return lambda arguments: arguments.get_first(*keys)


def _join_arguments(separator: str) -> TemplateRenderer:
    return lambda arguments: separator.join(arguments.list_positional())


def _get_last_argument(arguments: TemplateArguments) -> str:
    return "".join(arguments.list_positional()[-1:])


def _format_glosses(*terms: str) -> str:
    head, *glosses = [term for term in terms if term] or [""]
    return f"{head} ({', '.join(glosses)})" if glosses else head


def _render_chinese(arguments: TemplateArguments) -> str:
    return ", ".join(filter(None, (arguments.get_first("c", "s", "t", "1"), arguments.get_first("p", "w"))))


def _render_quotation(arguments: TemplateArguments) -> str:
    return f"\n\n{arguments.get_first('text', 'quote', 'quotetext', '1')}\n\n"


def _render_list(arguments: TemplateArguments) -> str:
    return "".join(f"\n* {item}" for item in arguments.list_positional()) + "\n"


def _format_link(target: str, label: str) -> str:
    return f"[[{target}|{label or target}]]" if target else label


def _format_ship_link(prefix: str, name: str, number: str, style: str) -> str:
    title = f"{prefix} {name} ({number})" if number else f"{prefix} {name}"
    labels = {"1": number, "2": name, "3": f"{name} ({number})" if number else name, "6": f"{prefix} {name}"}
    return _format_link(title.strip(), labels.get(style, ""))


def render_ship(arguments: TemplateArguments) -> str:
    """Render a call whose name is the ship's prefix."""
    return _format_ship_link(arguments.name.upper(), arguments["1"], arguments["2"], arguments["3"])


def _render_ship_class(arguments: TemplateArguments) -> str:
    name, ship_type = arguments["1"], arguments["2"]
    labels = {"4": f"{name} class", "5": name}
    return _format_link(f"{name}-class {ship_type}", labels.get(arguments["3"], ""))


def _make_currency_renderer(symbol: str) -> TemplateRenderer:
    return lambda arguments: symbol + quantities.group_digits(arguments["1"])


def render_harvard_citation(arguments: TemplateArguments) -> str:
    *authors, year = arguments.list_positional() or [arguments["last"], arguments["year"]]
    return _format_glosses(" & ".join(authors), year)


# Names are lower-case, and separated by commas.
_RENDERERS_BY_NAME_LIST: dict[str, TemplateRenderer] = {
    # Styling and annotations around text that is kept.
    "nowrap,nobr,nobreak,no wrap,small,smaller,big,larger,large,huge,smallcaps,small caps,sc,smallcaps all,"
    "em,strong,var,mvar,math,code,mono,samp,kbd,tt,underline,u,overline,sub,sup,abbr,abbrlink,tooltip,dfn,"
    "visible anchor,vanchor,nobold,noitalic,nocaps,center,centre,lc,uc,ucfirst,lcfirst,plainlist,flatlist,"
    "unicode,polytonic,iast,nq,nastaliq,cyrl,hebrew,pie,perb,gloss,nihongo foot,"
    "citation needed span,cn span,clarify span,notatypo,not a typo,as written,proper name,text,term,defn,"
    "nts,date,format price,formatprice,railgauge,rail gauge,track gauge,airport codes,reporting mark,"
    "flag,flagu,flagcountry,esccnty,stnlnk,rws,fc,dp": _select_first("1", "text"),
    "lang,langx,rtl-lang,wikt-lang,script,color,colour,sort,h:title,audio,audio-nohelp": _select_first("2", "text"),
    "transl,translit,tlit,transliteration,resize,font color,fontcolor": _get_last_argument,
    "chem,chemical formula,linktext,gaps,shy,soft hyphen": _join_arguments(""),
    "sic": lambda args: "".join(part for part in args.list_positional() if part != "?"),
    "cuegloss,gcb,glossary link": _select_first("2", "1"),
    "cfb link,cbb link": _select_first("title", "team"),
    "chem2": lambda args: re.sub(r"[_^]?\{|\}|\\\w|\^", "", "".join(args.list_positional())),
    "hlist": _join_arguments(", "),
    "keypress,key press": _join_arguments("+"),
    "bibleverse,bibleref,bibleref2,sortname": lambda args: f"{args['1']} {args['2']}".strip(),
    # Other languages.
    "nihongo,nihongo4,nihongo-s": lambda args: _format_glosses(
        args["1"] or args["3"], args["2"], args["1"] and args["3"], args["4"]
    ),
    "nihongo3": lambda args: _format_glosses(args["3"], args["2"], args["1"]),
    "nihongo2": _select_first("1"),
    "zh,lang-zh": _render_chinese,
    "korean": _select_first("hangul", "1"),
    "lit,literal translation,literally": _make_formatter("lit. '$1'"),
    "ipa,ipablink,ipaslink,ipalink,ipa link": lambda args: "" if args["2"] else args["1"],
    # Blocks.
    "quote,blockquote,cquote,bquote,quotation,block quote,poem quote,poemquote,block indent": _render_quotation,
    "ubl,unbulleted list,bulleted list,blist,ordered list,olist": _render_list,
    "columns-list,column-list": lambda args: f"\n{_get_last_argument(args)}\n",
    # Measurements, numbers and dates.
    "convert,convert/spell,cvt,unit": quantities.render_measurement,
    "formatnum": lambda args: quantities.group_digits(args["1"]),
    "frac,sfrac,fraction": quantities.render_fraction,
    "val": quantities.render_scientific_value,
    "e,x10^": _make_formatter("×10^$1"),
    "10^": _make_formatter("10^$1"),
    "sqrt,radic": _make_formatter("√$1"),
    "height": lambda args: " ".join(f"{args[unit]} {unit}" for unit in ("m", "cm", "ft", "in") if args[unit]),
    "solar mass,solar luminosity,solar radius,jupiter mass,earth mass,earth radius,"
    "teu,hands,mpg,grt,nrt,dwt": lambda args: f"{args['1']} {args.name}".strip(),
    "nuclide,simplenuclide,simplenuclide2,nuclide2": _make_formatter("$1-$2"),
    "birth date,death date,start date,end date,birth date and age,death date and age,start date and age,"
    "dts,film date,birth year,death year,birth-date,death-date,start-date,end-date": quantities.render_date,
    "as of,asof": quantities.render_as_of,
    "oldstyledate": _make_formatter("$1 $2"),
    "oldstyledateny": _select_first("1"),
    "ma": _make_formatter("$1 million years ago"),
    "us patent": _make_formatter("U.S. patent $1"),
    "circa,c.,ca": lambda args: f"c. {'–'.join(args.list_positional())}".strip(),
    "floruit,fl.,fl": lambda args: f"fl. {'–'.join(args.list_positional())}".strip(),
    "reign,r.": _make_formatter("r. $1–$2"),
    "bc,bce,ce": lambda args: f"{args['1']} {args.name.upper()}".strip(),
    "coord,coor d,coor dm,coor dms": quantities.render_coordinates,
    "us$,usd,us dollar": _make_currency_renderer("US$"),
    "aud,a$": _make_currency_renderer("A$"),
    "cad,can$": _make_currency_renderer("CA$"),
    "gbp,£": _make_currency_renderer("£"),
    "eur,euro,€": _make_currency_renderer("€"),
    "jpy,yen,¥,cny": _make_currency_renderer("¥"),
    "inr,inrconvert,indian rupee": _make_currency_renderer("₹"),
    "nok,sek,dkk,chf,isbn,issn,oclc": lambda args: f"{args.name.upper()} {args['1']}",
    "currency": lambda args: (
        f"{quantities.group_digits(args.get_first('1', 'amount'))} {args.get_first('2', 'code')}".strip()
    ),
    "usc,uscsub,unitedstatescode": _make_formatter("$1 U.S.C. § $2"),
    "uspl": _make_formatter("Pub. L. $1–$2"),
    "ussc": _make_formatter("$1 U.S. $2"),
    "ietf rfc": _make_formatter("RFC $1"),
    "harvtxt": render_harvard_citation,
    # Links.
    "ill,interlanguage link,interlanguage link multi": lambda args: _format_link(args["1"], args["lt"]),
    "annotated link,anl": lambda args: _format_link(args["1"], args["2"]),
    "city-state,uscity": _make_formatter("[[$1, $2]]"),
    "uss,hms,hmas,hmcs,hmnzs,sms,ss,mv,rms,usns,uscgc,usat,ins": render_ship,
    "ship": lambda args: _format_ship_link(args["1"], args["2"], args["3"], args["4"]),
    "sclass,sclass-,sclass2,sclass2-": _render_ship_class,
    "mlby,by,baseball year,nfl year,nba year,nhl year,nbay,wsy,escyr,f1,fy,ly": _select_first("1"),
    # Characters.
    "nbsp,space,spaces,thinsp,thin space,sp,hsp,hair space,br,break": _make_formatter(" "),
    "ndash,en dash,endash,--": _make_formatter("–"),
    "snd,snds,spnd,spaced ndash,spaced en dash,dash,sndash": _make_formatter(" – "),
    "mdash,em dash,emdash,mdashb": _make_formatter("—"),
    "nbhyph,hyphen": _make_formatter("-"),
    "·,dot,middot,•,bull": _make_formatter(" · "),
    "',`": _make_formatter("&#39;"),
    "'s": _make_formatter("&#39;s"),
    "'\",' \",single+double": _make_formatter('&#39;"'),
    "\"',\" ',double+single": _make_formatter('"&#39;'),
    '-"': _make_formatter('"'),
    "=": _make_formatter("&#61;"),
    "!": _make_formatter("&#124;"),
    "okina": _make_formatter("ʻ"),
    "pi": _make_formatter("π"),
    "eqm": _make_formatter("⇌"),
    "co2": _make_formatter("CO2"),
    "h2o": _make_formatter("H2O"),
    "angbr,angle bracket": _make_formatter("⟨$1⟩"),
    "interp": _make_formatter("&#91;$1&#93;"),
    "music": lambda args: {"flat": "♭", "b": "♭", "sharp": "♯", "#": "♯", "natural": "♮"}.get(args["1"], ""),
    "flat": _make_formatter("♭"),
    "sharp": _make_formatter("♯"),
}
_RENDERERS = {name: renderer for names, renderer in _RENDERERS_BY_NAME_LIST.items() for name in names.split(",")}

_UNIT_IN_NAME = re.compile(r"auto (\w{1,5})|(\w{1,4}) to \w{1,4}(?: in)?")


@lru_cache(maxsize=4096)
def find_renderer(name: str) -> TemplateRenderer | None:
    """Return the renderer of the template or parser function `name`, or None if it is unknown."""
    name = " ".join(name.partition(":")[0].lower().replace("_", " ").split())
    if name in _RENDERERS:
        return _RENDERERS[name]
    if name.startswith(("lang-", "script/")):
        return _select_first("1", "text")
    if name.startswith("zh-"):
        return _render_chinese
    if unit := _UNIT_IN_NAME.fullmatch(name):
        return quantities.make_unit_renderer(unit[1] or unit[2])
    return None
