"""What the thesaurus knows about each language. Cues are lower-case tokens; "|" parts the choices."""

from dataclasses import dataclass
from importlib import import_module


@dataclass(frozen=True)
class Language:
    """Without cues, suggestions are still typed by lists, brackets and spelling."""

    adjectives_are_adverbs: bool = False
    particle_comes_first: bool = False
    head_comes_first: bool = False
    joins_compounds: bool = False
    articles: str = ""
    linking_words: str = ""  # In a term, what follows one of these is not its head.
    ands: str = ""
    ors: str = ""
    negative_prefixes: str = ""
    # Beginnings or endings that make opposites of one stem, and those that make another spelling of it.
    opposite_affixes: str = ""
    spellings: str = ""
    # Endings that turn a word into a person, a doctrine or the like, and so into no synonym of it.
    other_roles: str = ""
    inflections: str = ""  # Endings that lemmatizers sometimes leave on.
    oblique_endings: str = ""  # Of an adjective that is not in its dictionary case.
    # What stands between two words. "a … b" has its first half in front of the first word.
    alias: str = ""
    contrast: str = ""
    broad_first: str = ""
    broad_last: str = ""
    whole_first: str = ""
    whole_last: str = ""


_ENGLISH = Language(
    articles="the|a|an|its|their|his|her",
    linking_words="of|for|in|on|to|with",
    ands="and|&|as well as",
    ors="or|and/or",
    negative_prefixes="un|in|im|il|ir|dis|non|non-|anti|anti-|a|ab|de|mis|counter",
    opposite_affixes="hyper:hypo|over:under|pre:post|in:ex|im:ex|in:de|up:down|max:min|macro:micro|inter:intra|"
    "endo:exo|homo:hetero|in:out|en:de|ful:less|intra:extra",
    spellings="our:or|is:iz|ys:yz|re:er|ae:e|oe:e|ll:l|ence:ense|ogue:og|mme:m|ph:f|sc:sk|oul:ol|gem:gm|"
    "grey:gray|xion:ction",
    other_roles="er|or|ist|ism|ship|ian|ee|ant|ent|ess|hood|dom|ry|ive|less|able",
    inflections="s|es|ed|est",
    alias="also known as|also called|also termed|also referred to as|known as|otherwise known as|"
    "sometimes called|commonly known as|commonly called|often called|or simply|also spelled|also named|aka",
    contrast="from … to|between … and|either … or|neither … nor|both … and|whether … or|rather than|versus|"
    "vs.|vs|as opposed to|instead of|but not",
    broad_first="such as|including|especially|like|particularly|notably|e.g.",
    broad_last="and other|or other|is a|is an|is a type of|is a kind of|is a form of|and related|and similar",
    whole_first="consists of|consist of|consisting of|is composed of|are composed of|composed of|made up of|"
    "is made of|comprises|comprising|contains|contain|is divided into|are divided into",
    whole_last="is part of|are part of|is a part of|forms part of|is a component of|is a member of",
)

_GERMAN = Language(
    adjectives_are_adverbs=True,
    particle_comes_first=True,
    joins_compounds=True,
    articles="der|die|das|den|dem|des|ein|eine|einen|einem|einer|eines",
    linking_words="der|des|von|für|im|in|zur|zum",
    ands="und|sowie|&",
    ors="oder|bzw.|beziehungsweise",
    negative_prefixes="un|in|im|il|ir|nicht|nicht-|anti|miss|gegen|a|des",
    opposite_affixes="hyper:hypo|über:unter|ober:unter|vor:nach|ein:aus|auf:ab|zu:ab|im:ex|innen:außen|in:aus|"
    "voll:los|reich:arm|max:min|makro:mikro",
    spellings="ß:ss|ph:f|c:k|c:z|th:t|tiell:ziell|tial:zial|ä:ae|ö:oe|ü:ue|y:i|fff:ff",
    other_roles="er|in|ist|ismus|schaft|tum|or|ant|ent|eur|ling|los|bar",
    inflections="d|st|est|em|es|s",
    oblique_endings="en|em",
    alias="auch|oder auch|auch genannt|auch als|oder kurz|kurz|auch bekannt als|früher auch|veraltet",
    contrast="zwischen … und|entweder … oder|weder … noch|sowohl … als auch|von … zu|von … nach|vom … zum|"
    "ob … oder|statt|anstatt|sondern|versus",
    broad_first="wie|wie etwa|wie z. b.|wie z.b.|wie zum beispiel|wie beispielsweise|insbesondere|darunter|"
    "z. b.|z.b.|zum beispiel",
    broad_last="und andere|und anderen|und anderer|oder andere|oder anderen|ist ein|ist eine|ist eine art|"
    "ist eine form|und weitere|und weiteren",
    whole_first="besteht aus|bestehen aus|bestehend aus|enthält|enthalten|umfasst|gliedert sich in",
    whole_last="ist teil|sind teil|ist ein teil|ist bestandteil|gehört zu|gehört zum|gehört zur",
)

_FRENCH = Language(
    head_comes_first=True,
    articles="le|la|les|l'|l’|un|une|des|du",
    linking_words="de|du|des|à|en",
    ands="et|ainsi que|&",
    ors="ou",
    negative_prefixes="in|im|il|ir|dé|dés|mal|mé|non-|anti|a",
    opposite_affixes="hyper:hypo|sur:sous|pré:post|im:ex|in:ex|max:min|macro:micro|bien:mal",
    spellings="œ:oe|î:i|û:u|ph:f",
    other_roles="eur|euse|rice|iste|isme|ier|ière|ien|ant|able",
    alias="aussi appelé|aussi appelée|également appelé|également appelée|ou encore|dit aussi|autrement dit",
    contrast="entre … et|ni … ni|soit … soit|plutôt que|au lieu de",
    broad_first="tels que|telles que|tel que|telle que|comme|notamment|y compris",
    broad_last="et autres|et d' autres|ou autres|est un|est une|est une sorte de",
    whole_first="se compose de|composé de|composée de|constitué de|constituée de|contient|comprend",
    whole_last="fait partie de|fait partie du|font partie de",
)

_SPANISH = Language(
    head_comes_first=True,
    articles="el|la|los|las|un|una|unos|unas",
    linking_words="de|del|en|para",
    ands="y|e|así como|&",
    ors="o|u",
    negative_prefixes="in|im|i|ir|des|dis|anti|a",
    opposite_affixes="hiper:hipo|sobre:sub|pre:pos|im:ex|in:ex|máx:mín|macro:micro",
    spellings="ps:s|bs:s|x:j|ns:s",
    other_roles="dor|dora|ista|ismo|ero|era|ante|ble",
    alias="también llamado|también llamada|también conocido como|también conocida como|o simplemente",
    contrast="entre … y|ni … ni|tanto … como|en vez de|en lugar de|frente a",
    broad_first="tales como|como|incluyendo|especialmente",
    broad_last="y otros|y otras|u otros|u otras|es un|es una|es un tipo de",
    whole_first="consta de|se compone de|compuesto por|compuesta por|formado por|formada por|contiene",
    whole_last="forma parte de|forma parte del|es parte de|es parte del",
)

_LANGUAGES = {"en": _ENGLISH, "de": _GERMAN, "fr": _FRENCH, "es": _SPANISH}


def language_data(code: str) -> Language:
    return _LANGUAGES.get(code.split("-")[0].lower(), Language())


def choices(cues: str) -> list[str]:
    return cues.split("|") if cues else []


def stop_words_of(code: str) -> list[str]:
    try:
        return sorted(import_module(f"spacy.lang.{code.split('-')[0]}.stop_words").STOP_WORDS)
    except ModuleNotFoundError:
        return []
