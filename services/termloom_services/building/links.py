"""The steps that link the names of one concept."""

from termloom_services.arrays.tallies import Partition
from termloom_services.building.drafts import Made, Work
from termloom_services.corpus.concepts.linking.building import link_names
from termloom_services.corpus.concepts.links import STORED_LINKS


def link(work: Work, _: Partition) -> Made:
    return {STORED_LINKS: link_names(work.text, work.words, work.terms, progress=work.progress)}
