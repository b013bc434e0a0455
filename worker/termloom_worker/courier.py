"""Sends webhooks, signed as the Standard Webhooks specification has it. Every batch worker takes part."""

import base64
import hmac
import logging
import ssl
import threading
import time

from sqlalchemy import exists, select, update

from termloom_shared import exact_json
from termloom_shared.backends import Backends
from termloom_shared.database import CLOCK, now
from termloom_shared.errors import DomainError
from termloom_shared.outages import Outage
from termloom_shared.records.webhooks import Delivery, Webhook
from termloom_shared.webhooks import check_address, webhooks_scope

PAUSES = (2, 10, 60, 300, 1800, 3600, 7200, 4 * 3600, 8 * 3600, 8 * 3600)
_TIMEOUT_SECONDS = 10
_CLAIM_SECONDS = 25  # After which another worker takes this one for dead.
_RECEIVERS_AT_ONCE = 32

log = logging.getLogger(__name__)


class Courier:
    """Delivers the webhook events that are due."""

    def __init__(self, backends: Backends) -> None:
        self._backends = backends
        self._serving: dict[str, threading.Thread] = {}

    def send_due(self) -> None:
        """A thread for each webhook, so that a slow receiver delays only its own events."""
        self._serving = {key: thread for key, thread in self._serving.items() if thread.is_alive()}
        due = exists().where(Delivery.webhook_id == Webhook.id, Delivery.due_at <= time.time())
        waiting = select(Webhook).where(due, Webhook.id.not_in(list(self._serving)))
        with self._backends.database.read() as session:
            webhooks = session.scalars(waiting.limit(_RECEIVERS_AT_ONCE - len(self._serving))).all()
        for webhook in webhooks:
            self._serving[webhook.id] = threading.Thread(target=self._serve, args=[webhook], daemon=True)
            self._serving[webhook.id].start()

    def _serve(self, webhook: Webhook) -> None:
        try:
            while delivery := self._claim(webhook):
                self._record(delivery, *self._send(webhook, delivery))
        except Outage as error:
            log.warning("Webhooks have to wait: %s", error)

    def _claim(self, webhook: Webhook) -> Delivery | None:
        with self._backends.database.write(webhooks_scope(webhook.workspace)) as session:
            due = select(Delivery).where(Delivery.webhook_id == webhook.id, Delivery.due_at <= now(session))
            if delivery := session.scalar(due.order_by(Delivery.due_at, Delivery.number).limit(1)):
                delivery.attempts, delivery.due_at = delivery.attempts + 1, now(session) + _CLAIM_SECONDS
        return delivery

    def _send(self, webhook: Webhook, delivery: Delivery) -> tuple[bool, str]:
        import httpx  # Most workers never send one.

        settings, body, moment = (
            self._backends.settings,
            exact_json.dumps(delivery.event),
            str(int(time.time())),
        )
        headers = {
            "Content-Type": "application/json",
            "User-Agent": "Termloom",
            "webhook-id": delivery.id,
            "webhook-timestamp": moment,
            "webhook-signature": _signature(webhook.secret, f"{delivery.id}.{moment}.".encode() + body),
        }
        try:
            check_address(webhook.url, settings.webhook_hosts)  # The operator may have withdrawn it.
            # Redirects are not followed, and the answer's body is not read.
            with httpx.stream(
                "POST",
                webhook.url,
                content=body,
                headers=headers,
                timeout=_TIMEOUT_SECONDS,
                verify=ssl.create_default_context(),
                proxy=settings.webhook_proxy,
                trust_env=False,
            ) as answer:
                return answer.is_success, f"HTTP {answer.status_code}"
        except DomainError as error:
            return False, error.detail
        except (httpx.HTTPError, OSError, ValueError, OverflowError) as error:
            return False, type(error).__name__

    def _record(self, delivery: Delivery, delivered: bool, outcome: str) -> None:
        state = "delivered" if delivered else "pending" if delivery.attempts <= len(PAUSES) else "failed"
        with self._backends.database.guarded() as session:
            due_at = CLOCK + PAUSES[delivery.attempts - 1] if state == "pending" else None
            unsettled = update(Delivery).where(
                Delivery.number == delivery.number, Delivery.state == "pending"
            )
            session.execute(unsettled.values(state=state, due_at=due_at, last_outcome=outcome))
        self._backends.counters.count("webhook_attempts", result="delivered" if delivered else "failed")
        if not delivered:
            log.warning("Webhook %s did not take event %s: %s", delivery.webhook_id, delivery.id, outcome)


def _signature(secret: str, message: bytes) -> str:
    key = base64.b64decode(secret.removeprefix("whsec_"))
    return f"v1,{base64.b64encode(hmac.digest(key, message, 'sha256')).decode()}"
