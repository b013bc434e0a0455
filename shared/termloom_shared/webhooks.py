"""Which addresses may receive webhooks, and what they are told."""

import re
from datetime import UTC, datetime

from sqlalchemy import bindparam, select
from sqlalchemy.orm import Session

from termloom_shared.database import now
from termloom_shared.errors import Forbidden, InvalidInput
from termloom_shared.records.base import new_id
from termloom_shared.records.corpora import CorpusRecord
from termloom_shared.records.jobs import JobRecord
from termloom_shared.records.webhooks import Delivery, Webhook

# Locked against deletion until their deliveries are stored.
_OF_WORKSPACE = (
    select(Webhook)
    .where(Webhook.workspace == bindparam("workspace"))
    .with_for_update(read=True, key_share=True)
)


def webhooks_scope(workspace: str) -> str:
    return f"webhooks:{workspace}"


def check_address(address: str, allowed_hosts: str) -> None:
    import httpx  # The parser of the client that sends, so that both see the same host.

    try:
        url = httpx.URL(address)
        host = url.raw_host.decode("ascii")
    except (httpx.InvalidURL, ValueError) as error:
        raise InvalidInput("invalid_url", f"The url cannot be read: {error}.") from error
    if url.scheme not in ("http", "https") or not host or url.userinfo:
        raise InvalidInput("invalid_url", "Give an http or https url with a host, and no user or password.")
    host = f"[{host}]" if ":" in host else host
    port = url.port if url.port is not None else {"http": 80, "https": 443}[url.scheme]
    if not any(_allows(entry, host, port) for entry in allowed_hosts.lower().replace(",", " ").split()):
        raise Forbidden(
            "host_not_allowed",
            f"Webhooks may not go to {host}:{port}. The operator can add it to TERMLOOM_WEBHOOK_HOSTS.",
        )


def _allows(entry: str, host: str, port: int) -> bool:
    """An entry is HOST or *.DOMAIN, for ports 80 and 443 unless :PORT or :* follows."""
    name, ports = entry, ["80", "443"]
    if parts := re.fullmatch(r"(.+):(\d+|\*)", entry):
        name, ports = parts[1], [parts[2]]
    same_host = host.endswith(name[1:]) if name.startswith("*.") else host == name
    return same_host and (str(port) in ports or "*" in ports)


def announce(session: Session, job: JobRecord) -> None:
    """Queues the news that a job has ended. It holds none of the corpus's text."""
    for webhook in session.scalars(_OF_WORKSPACE, {"workspace": job.workspace}).all():
        if webhook.kinds is None or job.kind in webhook.kinds:
            event = {
                "type": f"job.{job.state}",
                "timestamp": datetime.fromtimestamp(now(session), UTC).isoformat(timespec="milliseconds"),
                "data": {
                    "id": job.id,
                    "kind": job.kind,
                    "state": job.state,
                    "corpus": session.scalar(
                        select(CorpusRecord.name).where(CorpusRecord.id == job.corpus_id)
                    ),
                    "error_code": job.error["code"] if job.error else None,
                },
            }
            session.add(
                Delivery(
                    id=new_id(),
                    webhook_id=webhook.id,
                    event=event,
                    due_at=now(session),
                    created_at=now(session),
                )
            )
