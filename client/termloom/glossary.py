from termloom.transport import Transport


class Glossary:
    def __init__(self, transport: Transport, corpus_path: str) -> None:
        self._transport, self.path = transport, f"{corpus_path}/glossary"
