from termloom.resources import Resources
from termloom.transport import Transport


class Vocabularies(Resources):
    def __init__(self, transport: Transport, corpus_path: str) -> None:
        super().__init__(transport, f"{corpus_path}/vocabularies")
