"""A web server on loopback for downloads, with as much of S3 as listing and reading need."""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, unquote, urlsplit
from zlib import crc32


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        site, url = self.server, urlsplit(self.path)
        path, query = unquote(url.path), parse_qs(url.query)
        site.requests.append((self.command, path, dict(self.headers)))
        content = (
            self._listing(path, query.get("prefix", [""])[0])
            if "list-type" in query
            else site.files.get(path)
        )
        if content is None:
            return self.send_error(404)
        start = int(self.headers.get("Range", "bytes=0-")[6:].partition("-")[0])
        self.send_response(206 if "Range" in self.headers else 200)
        if "Range" in self.headers:
            self.send_header("Content-Range", f"bytes {start}-{len(content) - 1}/{len(content)}")
        self.send_header("Content-Length", len(content) - start)
        for name, value in site.headers.items():
            self.send_header(name, value)
        self.send_header("ETag", f'"{crc32(content)}"')
        self.send_header("Last-Modified", "Mon, 01 Jan 2024 00:00:00 GMT")
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(content[start:][: site.breaks_after])

    do_HEAD = do_GET

    def _listing(self, bucket, prefix):
        bucket = bucket.rstrip("/") + "/"
        entries = "".join(
            f"<Contents><Key>{path.removeprefix(bucket)}</Key><Size>{len(content)}</Size>"
            "<LastModified>2024-01-01T00:00:00Z</LastModified></Contents>"
            for path, content in self.server.files.items()
            if path.startswith(bucket + prefix)
        )
        return f"<ListBucketResult>{entries}</ListBucketResult>".encode()

    def log_message(self, *arguments):
        pass


@contextmanager
def mock_site():
    """Serves `files`, by path. With `breaks_after`, each connection ends after so many bytes."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as site:
        site.files, site.headers, site.requests, site.breaks_after = {}, {}, [], None
        site.url = f"http://127.0.0.1:{site.server_port}"
        threading.Thread(target=site.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield site
        finally:
            site.shutdown()
