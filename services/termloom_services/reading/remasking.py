"""Masks a stored document, so that it becomes what its file would give if it were read with the mask."""

from dataclasses import replace

from termloom_services.reading.masking import Mask
from termloom_services.reading.source import masked_content
from termloom_services.reading.treebank import masked_conllu
from termloom_shared.plain import Document


def remasked(document: Document, mask: Mask) -> Document:
    id, text, meta = masked_content(mask, document.id, document.text, document.meta)
    return replace(
        document,
        id=id,
        text=text,
        meta=meta,
        conllu=document.conllu and masked_conllu(document.conllu, document.text, text, mask),
        file=mask.id(document.file),
        sent_as=mask.id(document.sent_as),
        part_of=document.part_of and mask.id(document.part_of),
    )
