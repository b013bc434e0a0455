"""What relation extraction knows about each language. Words are lower case, as lemmas or as spelled."""

from dataclasses import dataclass, field


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _pairs(text: str) -> tuple[tuple[str, str], ...]:
    return tuple((left, right) for left, right in (pair.split(":") for pair in text.split()))


@dataclass(frozen=True)
class Language:
    negations: frozenset[str] = frozenset()
    # After a negation, these cancel it: "not only".
    restrictions: frozenset[str] = frozenset()
    # Words that deny, or cast doubt on, the clause or noun that they govern or modify.
    denials: frozenset[str] = frozenset()
    hedges: frozenset[str] = frozenset()
    # Negated, these deny what they govern: "no evidence of", "did not find that".
    attestations: frozenset[str] = frozenset()
    # Negated, these negate their clause: "no longer", "at no time".
    circumstances: frozenset[str] = frozenset()
    # They bring in what holds instead: "not X but Y".
    contrasts: frozenset[str] = frozenset()
    disjunctions: frozenset[str] = frozenset()
    # Words that end the reach of a negation or hedge where there is no parse.
    clause_breaks: frozenset[str] = _words(", ; :")
    light_verbs: frozenset[str] = frozenset()
    conjunctions: frozenset[str] = frozenset()
    relative_pronouns: frozenset[str] = frozenset()
    # The pronoun that may be subject or object, and how a verb ends if its subject is plural.
    ambiguous_pronoun: frozenset[str] = frozenset()
    plural_verbs: tuple[str, ...] = ()
    # Prepositions that bring in a noun's object and its agent: "the sale of X by Y".
    of: frozenset[str] = frozenset()
    by: frozenset[str] = frozenset()
    # Prepositions of the receiver and of the source, which converse verbs swap.
    to: frozenset[str] = frozenset()
    source: frozenset[str] = frozenset()
    # Nouns that stand in for what they measure or classify: "a kilo of X".
    measures: frozenset[str] = frozenset()
    # Prefixes that leave their verb, as in "kauft ... auf".
    particles: frozenset[str] = frozenset()
    active_participles: tuple[str, ...] = ()
    passive_participles: tuple[str, ...] = ()
    # A noun's ending and what replaces it in the verb that it comes from. The first that fits is used.
    derivations: tuple[tuple[str, str], ...] = ()
    irregular: dict[str, str] = field(default_factory=dict)
    opposites: tuple[tuple[str, str], ...] = ()


_ENGLISH = Language(
    negations=_words("not n't n’t no never neither nor none cannot without unrelated unlikely"),
    restrictions=_words("only just merely until doubt"),
    denials=_words("deny refuse fail unable absence lack unlikely none neither untrue false"),
    attestations=_words(
        "evidence proof sign indication report case true correct find show prove confirm demonstrate observe "
        "indicate establish mean"
    ),
    circumstances=_words("longer time point stage case means way circumstance"),
    contrasts=_words("but"),
    disjunctions=_words("or nor"),
    hedges=_words(
        "may might could would should if whether possibly possible possibility probably probable perhaps "
        "maybe likely potentially potential presumably presume allegedly allege reportedly apparently "
        "supposedly suspect suspicion suggest seem believe think claim accuse rumor rumour speculate "
        "plan intend hope want try attempt propose"
    ),
    clause_breaks=_words(", ; : but while whereas although though because"),
    light_verbs=_words("be have do"),
    conjunctions=_words("and or nor &"),
    relative_pronouns=_words("who whom which that"),
    of=_words("of"),
    by=_words("by"),
    to=_words("to into onto"),
    source=_words("from"),
    measures=_words(
        "amount quantity number lot total series kind sort type form variety range case instance episode "
        "example piece part dose gram kilo kilogram pound ounce ton tonne liter litre barrel bag box bottle "
        "packet batch shipment load dozen hundred thousand million billion percent unit copy worth none"
    ),
    active_participles=("ing",),
    passive_participles=("ed", "en", "wn", "ade", "ilt", "eld", "orn", "old", "ght"),
    derivations=_pairs(
        "uction:uce isition:ire ription:ribe umption:ume ception:ceive ification:ify plication:ply "
        "olution:olve ansion:and ension:end lusion:lude losion:lode vasion:vade vision:vide cision:cide "
        "mission:mit ment: iage:y ery:er ier:y er: or: ing:"
    ),
    irregular=dict(
        _pairs(
            "sale:sell sold:sell bought:buy loss:lose death:die birth:bear born:bear choice:choose gift:give "
            "growth:grow theft:steal loan:lend speech:speak proof:prove relief:relieve belief:believe "
            "advice:advise failure:fail closure:close exposure:expose departure:depart response:respond "
            "receipt:receive destruction:destroy conquest:conquer flight:fly complaint:complain"
        )
    ),
    opposites=_pairs(
        "buy:sell purchase:sell acquire:sell lend:borrow give:take give:receive send:receive teach:learn "
        "import:export win:lose gain:lose hire:fire open:close start:stop begin:end raise:lower rise:fall "
        "increase:decrease increase:reduce activate:inhibit promote:inhibit cause:prevent cause:cure "
        "create:destroy build:demolish attack:defend support:oppose accept:reject allow:forbid join:leave "
        "enter:leave precede:follow lead:follow include:exclude love:hate add:remove improve:worsen"
    ),
)

_GERMAN = Language(
    negations=_words(
        "nicht kein keine keinen keinem keiner keines keinerlei nie niemals nirgends weder ohne keineswegs "
        "keinesfalls"
    ),
    restrictions=_words("nur bloß allein zuletzt"),
    denials=_words("bestreiten leugnen dementieren weigern ablehnen scheitern unwahrscheinlich"),
    attestations=_words(
        "beweis beleg hinweis anzeichen wahr richtig stimmen zutreffen treffen finden zeigen beweisen "
        "belegen bestätigen nachweisen"
    ),
    circumstances=_words("zeitpunkt zeit fall weise umstand"),
    contrasts=_words("sondern"),
    disjunctions=_words("oder noch"),
    hedges=_words(
        "können könnte könnten kann dürfte dürften sollen soll sollte wollen will würde würden wäre ob falls "
        "vielleicht möglicherweise möglich wahrscheinlich vermutlich angeblich offenbar eventuell womöglich "
        "mutmaßlich vermuten scheinen planen geplant erwägen beabsichtigen versuchen verdacht gerücht"
    ),
    clause_breaks=_words(", ; : aber sondern während obwohl weil"),
    light_verbs=_words("sein haben werden"),
    conjunctions=_words("und oder sowie noch &"),
    relative_pronouns=_words("der die das den dem denen welcher welche welches welchen"),
    ambiguous_pronoun=_words("die"),
    plural_verbs=("n", "nd"),
    of=_words("von vom"),
    by=_words("durch"),
    to=_words("an nach zu"),
    source=_words("von aus bei"),
    measures=_words(
        "menge anzahl zahl reihe art sorte form fall teil dosis gramm kilo kilogramm tonne liter flasche "
        "packung dutzend hundert tausend million prozent stück"
    ),
    particles=_words(
        "ab an auf aus bei durch ein fest fort her hin los mit nach über um unter vor weg weiter zu "
        "zurück zusammen"
    ),
    active_participles=("nd", "nde", "nden", "nder", "ndes", "ndem"),
    passive_participles=("t", "te", "ten", "ter", "tes", "tem", "ene", "enen", "ener", "enes"),
    derivations=_pairs(
        "nahme:nehmen gabe:geben zug:ziehen stieg:steigen schluss:schließen trieb:treiben tritt:treten "
        "duktion:duzieren ation:ieren ung:en erin:en er:en"
    ),
    irregular=dict(_pairs("tod:sterben geburt:gebären verlust:verlieren mord:ermorden wahl:wählen")),
    opposites=_pairs(
        "kaufen:verkaufen erwerben:verkaufen geben:nehmen senden:empfangen mieten:vermieten lehren:lernen "
        "importieren:exportieren gewinnen:verlieren einstellen:entlassen öffnen:schließen beginnen:enden "
        "erhöhen:senken steigen:fallen fördern:hemmen verursachen:verhindern bauen:zerstören "
        "angreifen:verteidigen annehmen:ablehnen erlauben:verbieten lieben:hassen"
    ),
)

_FRENCH = Language(
    negations=_words("pas jamais aucun aucune ni sans nullement"),
    restrictions=_words("seulement uniquement doute"),
    denials=_words("nier refuser démentir échouer absence"),
    attestations=_words("preuve signe vrai trouver montrer prouver confirmer"),
    circumstances=_words("cas moment façon"),
    contrasts=_words("mais"),
    disjunctions=_words("ou ni"),
    hedges=_words(
        "pouvoir peut peuvent pourrait pourraient aurait auraient serait seraient si peut-être possible "
        "probable probablement éventuellement apparemment sembler soupçonner présumé suggérer vouloir tenter"
    ),
    clause_breaks=_words(", ; : mais tandis car"),
    light_verbs=_words("être avoir faire"),
    conjunctions=_words("et ou ni &"),
    relative_pronouns=_words("qui que qu' qu’ lequel laquelle"),
    of=_words("de d' d’ du des"),
    by=_words("par"),
    to=_words("à vers"),
    source=_words("de depuis"),
    measures=_words("quantité nombre série sorte type forme cas dose gramme kilo tonne litre million"),
    active_participles=("ant",),
    derivations=_pairs("duction:duire ation:er ement:er eur:er age:er"),
    irregular=dict(_pairs("vente:vendre achat:acheter perte:perdre mort:mourir naissance:naître")),
    opposites=_pairs(
        "acheter:vendre prêter:emprunter donner:recevoir importer:exporter gagner:perdre ouvrir:fermer "
        "augmenter:diminuer causer:prévenir attaquer:défendre accepter:refuser"
    ),
)

_SPANISH = Language(
    negations=_words("no nunca jamás ningún ninguno ninguna ni sin tampoco"),
    restrictions=_words("solo sólo solamente duda"),
    denials=_words("negar rechazar desmentir ausencia"),
    attestations=_words("evidencia prueba indicio cierto verdad encontrar mostrar demostrar confirmar"),
    circumstances=_words("caso momento modo manera"),
    contrasts=_words("sino"),
    disjunctions=_words("o u ni"),
    hedges=_words(
        "poder puede pueden podría podrían habría sería si quizá quizás posible posiblemente probable "
        "probablemente presuntamente supuestamente presunto parecer sospechar sugerir querer intentar"
    ),
    clause_breaks=_words(", ; : pero sino mientras aunque porque"),
    light_verbs=_words("ser estar haber tener"),
    conjunctions=_words("y e o u ni &"),
    relative_pronouns=_words("que quien quienes cual cuales"),
    of=_words("de del"),
    by=_words("por"),
    to=_words("a hacia"),
    source=_words("de desde"),
    measures=_words("cantidad número serie clase tipo forma caso dosis gramo kilo tonelada litro millón"),
    active_participles=("ndo",),
    derivations=_pairs("ducción:ducir ación:ar amiento:ar imiento:ir ador:ar edor:er"),
    irregular=dict(_pairs("venta:vender pérdida:perder muerte:morir")),
    opposites=_pairs(
        "comprar:vender dar:recibir importar:exportar ganar:perder abrir:cerrar aumentar:disminuir "
        "causar:prevenir atacar:defender aceptar:rechazar"
    ),
)

_CHINESE = Language(
    negations=_words("不 没 没有 未 无 并非 从未 不会 不是 并未"),
    restrictions=_words("仅 只 但"),
    denials=_words("否认 拒绝"),
    hedges=_words("可能 或许 也许 据称 据说 疑似 涉嫌 如果 是否 计划 打算"),
    clause_breaks=_words("， ； ： , ; : 但是 但"),
    light_verbs=_words("是 有"),
    conjunctions=_words("和 与 及 或 、"),
    opposites=_pairs("买:卖 购买:出售 进口:出口 赢:输 增加:减少 支持:反对"),
)

_LANGUAGES = {"en": _ENGLISH, "de": _GERMAN, "fr": _FRENCH, "es": _SPANISH, "zh": _CHINESE}


def language_data(code: str) -> Language:
    """Other languages get by with what their analyzer marks, such as a negation."""
    return _LANGUAGES.get(code.split("-")[0].lower(), Language())
