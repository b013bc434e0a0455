"""Finds e-mail addresses, in time that is linear in the text."""

import re
from collections.abc import Iterator

import regex

from termloom_services.languages.scripts import UNSPACED

# Scripts whose words stand right beside an address. Korean has spaces, but not before its particles.
_GLUED = rf"[{UNSPACED}\p{{Hangul}}ー]"
# What an earlier mask has left counts as part of an address, so that the order of masks does not matter.
# Groups repeat only so often: `regex` takes quadratic time over a long run of them.
_NAME, _LABEL = (rf"(?:[[\w{signs}]--{_GLUED}]++|\*{{3,}}+){{1,16}}+" for signs in (r".%+'’&\-", r"\-"))
_GENERIC_DOMAIN = "com|org|net|edu|gov|info"
_COUNTRY_DOMAIN = "au|br|ca|ch|cn|de|es|eu|fr|io|jp|kr|nl|pl|ru|uk"
_USUAL_DOMAIN = rf"(?i:{_GENERIC_DOMAIN}|{_COUNTRY_DOMAIN})(?![A-Za-z])"
_GLUED_DOMAIN = (
    "(?:中[国國]|公司|网[络址站店]|中文网|香港|澳[门門]|台[湾灣]|新加坡|商[城店标]|在线|广告|手机|集团"
    "|信息|企业|政务|公益|我爱你|测试|測試|日本|コム|みんな|テスト|한국|닷컴|테스트|ไทย|คอม)"
)

# Read from the @ leftwards.
_LOCAL_PART = regex.compile(
    rf'(?r)"[^"@\n]{{1,64}}"'
    rf"|(?:{_NAME})?(?<glued>{_GLUED}{{1,24}}+)(?:(?=[._+-]){_NAME})?"
    rf"|(?:{_NAME} (?=\.\w)){{0,8}}+{_NAME}",
    regex.V1,
)
# Words for "write to", "mailbox", "is", "or" and the like; or the kana between two words in kanji.
_BEFORE_GLUED_NAME = regex.compile(
    r"(?r)(?:联系人?|聯[繫絡]人?|联络|[邮郵][箱件]|信箱|地址|咨询|[发發]送|致信|[是为為给給到至或请請找的])(?=..)"
    r"|\p{Hiragana}(?=[\p{Han}\p{Katakana}])"
)
_LONG_HAN_RUN = regex.compile(r"\p{Han}{3,}(?=\p{Han}{4}$)")  # Few names have more than four characters.
_PUNCTUATION_BEFORE_NAME = re.compile(r"(?:.*\.{3})?[.'’]*(?=.)")

_HOST = regex.compile(
    rf"(?:{_LABEL}|{_GLUED}++){{1,16}}+(?:"
    rf"(?:(?:\.|。(?={_USUAL_DOMAIN}|{_GLUED_DOMAIN}(?!{_GLUED}))"
    rf"| \.(?=[a-z])| ?\.\s(?=(?:{_GENERIC_DOMAIN})\b))"
    rf"(?:{_LABEL}|{_GLUED}{{1,20}}+(?=\.\w)|{_GLUED_DOMAIN})){{1,127}}+"
    rf"|\.{_GLUED}{{2,4}}(?!{_GLUED})|\.\n[a-z]{{2,6}}\b|\s[a-z][a-z0-9-]*+\.{_USUAL_DOMAIN})"
    r"|\[(?:IPv6:)?[\p{AHex}.:]{7,45}\]",
    regex.V1,
)
# Where a host ends: at an IP address's end, before the next sentence, or after the last label of letters.
# Versions, scores and images, as in react@18.2.0, mAP@0.5 and logo@2x.png, have no such end.
_HOST_END = regex.compile(
    r"(?s)\[.*|(?:\d{1,3}\.){3}\d{1,3}$|(?![2-4]x\.(?:png|jpe?g|gif|svg|webp)|\d\d?\.\p{Lu}\p{Ll})"
    rf"(?:.*\.{_USUAL_DOMAIN}(?=\.\p{{Lu}}\p{{Ll}}{{2}}| \.(?!{_COUNTRY_DOMAIN}))"
    r"|.*[.。]\s?(?:[\p{L}\p{M}]{2}|\*)[^.。]*)"
)
# With a space before it, an @ may well be the word "at", a product of matrices or the start of a handle.
_AT = re.compile(r"@(?:(?<! @)|(?=\s))\s?")
_PLAIN_HOST = regex.compile(rf"(?s).*\.\s?(?:{_USUAL_DOMAIN}|{_GLUED_DOMAIN}|[a-z]{{2}}|example)")
_SPELT_OUT = re.compile(
    r"(?<![\w.+-])[\w.+-]+(?: (?:dot|DOT) [\w+-]+){0,3} (?:at|AT) "
    r"(?!(?:an?|the|this|that|some|any|many|another|one) )"  # Unlike "work at a dot com".
    rf"(?:[\w-]+ (?:dot|DOT) ){{1,4}}{_USUAL_DOMAIN}"
)
_LONGEST_HOST = 255


def find_addresses(text: str) -> Iterator[tuple[int, int]]:
    for at in _AT.finditer(text) if "@" in text else ():
        before = at.start() - text[at.start() - 1 : at.start()].isspace()
        labels = _HOST.match(text, at.end())
        host = labels and _HOST_END.match(labels[0][:_LONGEST_HOST])
        name = _LOCAL_PART.match(text, 0, before)
        if host and name and (at.start() == before or _PLAIN_HOST.fullmatch(host[0])):
            yield _start_of(name), at.end() + host.end()
    if " dot " in text or " DOT " in text:
        yield from (found.span() for found in _SPELT_OUT.finditer(text))


def _start_of(name: regex.Match[str]) -> int:
    """Where no space marks it, the words before the name tell."""
    start = name.start()
    if glued := name["glued"]:
        cue = _BEFORE_GLUED_NAME.search(glued)
        skipped = cue.end() if cue else 0
        if run := _LONG_HAN_RUN.search(glued, skipped):
            skipped = run.end()
        if skipped:
            return name.start("glued") + skipped
    punctuation = _PUNCTUATION_BEFORE_NAME.match(name[0])
    return start + (punctuation.end() if punctuation else 0)
