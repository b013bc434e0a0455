"""Refuses misspelt names of languages and analyzers, at the door as well as in a build."""

import re
from collections.abc import Collection
from difflib import get_close_matches
from importlib import metadata

from termloom_shared.errors import InvalidInput

PLUGIN_GROUP = "termloom.analyzers"
BUILT_IN_ANALYZERS = ("spacy", "stanza", "plain")
SPACY_MODEL_NAME = re.compile(r"[a-z]{2}_(core|dep)_(news|web)_(sm|md|lg|trf)")


def did_you_mean(given: str, choices: Collection[str]) -> str:
    """A sentence with a space after it, or nothing."""
    return "".join(f"Did you mean {near}? " for near in get_close_matches(given.lower(), choices, 1, 0.75))


def installed_analyzers() -> list[str]:
    plugins = metadata.entry_points(group=PLUGIN_GROUP)
    return [*BUILT_IN_ANALYZERS, *sorted(plugin.name.lower() for plugin in plugins)]


def check_analyzer(name: str, on_workers: Collection[str]) -> None:
    """While no worker has said what it has, any name may be a plug-in's, unless it looks like a slip."""
    known = list(dict.fromkeys([*BUILT_IN_ANALYZERS, *sorted(on_workers)]))
    if name.lower() in known or SPACY_MODEL_NAME.fullmatch(name.lower()):
        return
    known = list(dict.fromkeys([*known, *installed_analyzers()]))
    if name.lower() not in known and (on_workers or did_you_mean(name, known)):
        raise unknown_analyzer(name, known)


def unknown_analyzer(name: str, known: Collection[str]) -> InvalidInput:
    return InvalidInput(
        "unknown_analyzer",
        f'There is no analyzer "{name}". {did_you_mean(name, known)}'
        f"Choose {', '.join(known)}, or a spaCy model such as en_core_web_md.",
    )


def check_language(tag: str) -> None:
    """Any code of ISO 639 passes, also with a region or script after it."""
    import langcodes  # Its tables are slow to load.

    code = re.split(r"[-_]", tag.strip().lower())[0]
    if re.fullmatch(r"[a-z]{2,3}", code) and langcodes.tag_is_valid(code):
        return
    advice = ""
    if re.fullmatch(r"[a-z]{2}", code) and langcodes.tag_is_valid(country := f"und-{code}"):
        spoken = langcodes.Language.get(country).maximize().language  # As in jp for ja.
        advice = f"Did you mean {spoken}? " if spoken != "en" else ""
    raise InvalidInput(
        "unknown_language",
        f'"{tag}" is no language code. {advice}Give one of ISO 639, such as en, de or zh, '
        "or none to have the language detected.",
    )
