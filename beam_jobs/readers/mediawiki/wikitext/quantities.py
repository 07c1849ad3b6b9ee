"""Render the templates for measurements, numbers and dates."""

import re

from beam_jobs.readers.mediawiki.wikitext.arguments import TemplateArguments, TemplateRenderer

# Not `calendar.month_name`, which depends on the locale.
MONTHS = (
    "January", "February", "March", "April", "May", "June", "July", "August", "September", "October",
    "November", "December",
)  # fmt: skip
_MONTH_BY_NUMBER = {str(number): month for number, month in enumerate(MONTHS, start=1)}
_LONG_NUMBER = re.compile(r"([-−]?)([1-9][0-9]{3,17})(\.[0-9]+)?")
_NUMBER = re.compile(r"[-−+]?[0-9.][0-9.,/+e-]*")
_RANGE_SEPARATORS = {
    "-": "–", "–": "–", "to": " to ", "to(-)": " to ", "and": " and ", "and(-)": " and ", "&": " and ",
    "or": " or ", "by": " by ", "x": " by ", "×": " × ", "+/-": " ± ", "±": " ± ", ",": ", ",
}  # fmt: skip
_UNIT_NAMES = {
    "m": "metre", "km": "kilometre", "cm": "centimetre", "mm": "millimetre", "mi": "mile", "ft": "foot",
    "in": "inch", "yd": "yard", "nmi": "nautical mile", "ha": "hectare", "acre": "acre", "ly": "light-year",
    "m2": "square metre", "km2": "square kilometre", "sqkm": "square kilometre", "sqmi": "square mile",
    "mi2": "square mile", "sqft": "square foot", "ft2": "square foot", "m3": "cubic metre",
    "km3": "cubic kilometre", "cuft": "cubic foot", "ft3": "cubic foot", "cuyd": "cubic yard",
    "cuin": "cubic inch", "cumi": "cubic mile", "L": "litre", "l": "litre", "USgal": "US gallon",
    "impgal": "imperial gallon", "oilbbl": "barrel", "g": "gram", "kg": "kilogram", "t": "tonne",
    "MT": "metric ton", "LT": "long ton", "ST": "short ton", "lb": "pound", "oz": "ounce", "kn": "knot",
    "kW": "kilowatt", "MW": "megawatt", "mph": "mile per hour", "km/h": "kilometre per hour",
    "m/s": "metre per second", "ft/s": "foot per second", "m3/s": "cubic metre per second",
    "cuft/s": "cubic foot per second", "acre.ft": "acre-foot",
}  # fmt: skip
_UNIT_SYMBOLS = {
    "C": "°C", "F": "°F", "C-change": "°C", "F-change": "°F", "sqmi": "sq mi", "sqft": "sq ft",
    "sqkm": "km2", "cuft": "cu ft", "cuin": "cu in", "acre": "acres", "LT": "long tons", "ST": "short tons",
    "PD/sqmi": "per square mile", "PD/km2": "per square kilometre", "PD/sqkm": "per square kilometre",
}  # fmt: skip
_MULTIPLIERS = {"e3": " thousand", "e6": " million", "e9": " billion"}


def group_digits(number: str) -> str:
    """Insert thousands separators (48000 becomes 48,000). Return `number` unchanged if it is not a plain number."""
    match = _LONG_NUMBER.fullmatch(number)
    return f"{match[1]}{int(match[2]):,}{match[3] or ''}" if match else number


def render_measurement(arguments: TemplateArguments) -> str:
    """Render `{{convert}}` in its input unit only, since the converted value is redundant."""
    values = arguments.list_positional()
    measurements: list[str] = []
    index = 0
    while index + 1 < len(values) and (not measurements or _NUMBER.fullmatch(values[index])):
        amount = group_digits(values[index])
        while index + 3 < len(values) and values[index + 1] in _RANGE_SEPARATORS:
            amount += _RANGE_SEPARATORS[values[index + 1]] + group_digits(values[index + 2])
            index += 2
        if measurements and values[index + 1] not in ("in", "oz", "lb", "ft"):
            break
        measurements.append(_format_with_unit(amount, values[index + 1], arguments))
        index += 2
    return " ".join(measurements or values)


def _format_with_unit(amount: str, unit: str, arguments: TemplateArguments) -> str:
    if unit[:2] in _MULTIPLIERS:
        amount, unit = amount + _MULTIPLIERS[unit[:2]], unit[2:]
    name = _UNIT_NAMES.get(unit)
    if not name or arguments["abbr"] in ("on", "in", "yes") or arguments.name.lower() == "cvt":
        return f"{amount} {_UNIT_SYMBOLS.get(unit, unit)}"
    if arguments["sp"] == "us":
        name = name.replace("metre", "meter").replace("litre", "liter")
    if arguments.get_first("adj", "sing") in ("on", "mid"):
        return f"{amount}-{name.replace(' ', '-')}"
    if amount == "1":
        return f"1 {name}"
    noun, per, period = name.partition(" per ")
    plural = noun.replace("foot", "feet") if "foot" in noun else noun + ("es" if "inch" in noun else "s")
    return f"{amount} {plural}{per}{period}"


def make_unit_renderer(unit: str) -> TemplateRenderer:
    """Return a renderer for a template such as `{{ft to m}}`, whose name determines `unit`."""
    return lambda arguments: _format_with_unit(group_digits(arguments.get_first("1", "num")), unit, arguments)


def render_fraction(arguments: TemplateArguments) -> str:
    match arguments.list_positional():
        case [denominator]:
            return f"1/{denominator}"
        case [numerator, denominator]:
            return f"{numerator}/{denominator}"
        case [integer_part, numerator, denominator]:
            return f"{integer_part} {numerator}/{denominator}"
    return ""


def render_scientific_value(arguments: TemplateArguments) -> str:
    text = arguments["1"]
    if arguments["2"] in _RANGE_SEPARATORS:
        text += "".join(_RANGE_SEPARATORS.get(value, value) for value in arguments.list_positional()[1:])
    elif (uncertainty := arguments["2"]) and not arguments["3"]:
        text += uncertainty if uncertainty[0] == "(" else f"±{uncertainty}"
    if arguments["e"]:
        text += f"×10^{arguments['e']}"
    unit, per = arguments.get_first("u", "ul"), arguments.get_first("up", "upl")
    return f"{text} {unit}/{per}" if per else f"{text} {unit}".strip()


def render_date(arguments: TemplateArguments) -> str:
    """Render a date from a year, an optional month and an optional day."""
    year, month, day = arguments["1"], arguments["2"], arguments["3"].lstrip("0")
    if not year.isdigit():
        return year
    month = _MONTH_BY_NUMBER.get(month.lstrip("0"), month)
    if day and (arguments["df"].lower() == "us" or arguments["mf"]):
        return f"{month} {day}, {year}"
    return " ".join(filter(None, (day, month, year)))


def render_as_of(arguments: TemplateArguments) -> str:
    if arguments["alt"] or arguments["bare"]:
        return arguments["alt"] or render_date(arguments)
    prefix = "Since" if arguments["since"] else "As of"
    words = (prefix.lower() if arguments["lc"] else prefix, arguments["pre"], render_date(arguments))
    return " ".join(filter(None, words)) + arguments["post"]


def render_coordinates(arguments: TemplateArguments) -> str:
    if arguments["display"] in ("title", "t"):
        return ""
    text = ""
    signs = iter("°′″")
    values = [value for value in arguments.list_positional() if ":" not in value]
    if len(values) == 2:
        return f"{values[0]}°, {values[1]}°"
    for value in values:
        if value in ("N", "S", "E", "W"):
            text += value + " "
            signs = iter("°′″")
        else:
            text += value + next(signs, "")
    return text.strip()
