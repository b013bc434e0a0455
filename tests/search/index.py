"""An OpenSearch index with the analyzers of docs/search.md."""

import orjson


class Index:
    """`filters` are synonym filters by name, and `chains` each search analyzer's list of them."""

    def __init__(self, client, name, texts, filters, chains, before=("lowercase",), after=()):
        self._client, self._path = client, f"/{name}"
        analysis = {
            "filter": {name: {"type": "synonym_graph", **source} for name, source in filters.items()},
            "analyzer": {
                name: {"tokenizer": "standard", "filter": [*before, *chain, *after]}
                for name, chain in {"plain": [], **chains}.items()
            },
        }
        mappings = {"properties": {"text": {"type": "text", "analyzer": "plain"}}}
        self._call("PUT", "", json={"settings": {"analysis": analysis}, "mappings": mappings})
        rows = (
            row for number, text in enumerate(texts) for row in ({"index": {"_id": number}}, {"text": text})
        )
        assert not self._post_lines("/_bulk?refresh=true", rows)["errors"]

    def search(self, queries, analyzer, kind="match_phrase", **options):
        """For each query, the positions of the texts that it finds."""
        bodies = (
            {"query": {kind: {"text": {"query": query, "analyzer": analyzer, **options}}}, "size": 10_000}
            for query in queries
        )
        rows = (row for body in bodies for row in ({}, body | {"_source": False}))
        answers = self._post_lines("/_msearch?max_concurrent_searches=1", rows)["responses"]
        assert not (failed := [answer for answer in answers if "error" in answer]), failed[0]
        return [{int(hit["_id"]) for hit in answer["hits"]["hits"]} for answer in answers]

    def _post_lines(self, path, rows):
        content = b"".join(orjson.dumps(row) + b"\n" for row in rows)
        return self._call("POST", path, content=content, headers={"content-type": "application/x-ndjson"})

    def _call(self, method, path, **options):
        answer = self._client.request(method, self._path + path, **options)
        assert answer.is_success, answer.text[:2000]
        return answer.json()
