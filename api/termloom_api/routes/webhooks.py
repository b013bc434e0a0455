import base64
import secrets

from flask import g
from sqlalchemy import func, select
from sqlalchemy.orm import Session

from termloom_api.access import needs
from termloom_api.blueprint import Blueprint
from termloom_api.context import backends, reading, writing
from termloom_api.idempotency import once
from termloom_api.paging import page
from termloom_shared.errors import LimitExceeded, NotFound
from termloom_shared.plain import Json
from termloom_shared.records.webhooks import Delivery, Webhook
from termloom_shared.schemas.common import PageQuery, page_of
from termloom_shared.schemas.webhooks import CreatedWebhookSchema, DeliverySchema, NewWebhook, WebhookSchema
from termloom_shared.webhooks import check_address, webhooks_scope

blueprint = Blueprint("webhooks", __name__)


@blueprint.post("/webhooks")
@blueprint.arguments(NewWebhook)
@blueprint.response(201, CreatedWebhookSchema)
@needs("admin")
def create_webhook(body: Json) -> Webhook:
    """Have a signed POST sent to a url whenever one of the workspace's jobs ends"""
    check_address(body["url"], backends().settings.webhook_hosts)
    with writing(webhooks_scope(g.workspace)) as session:
        return _find_webhook(session, once(session, lambda: _create(session, body)))


@blueprint.get("/webhooks")
@blueprint.arguments(PageQuery, location="query")
@blueprint.response(200, page_of(WebhookSchema))
@needs("admin")
def list_webhooks(query: Json) -> Json:
    """List webhooks"""
    with reading() as session:
        return page(session, select(Webhook).where(Webhook.workspace == g.workspace), Webhook.id, query)


@blueprint.get("/webhooks/<webhook>")
@blueprint.response(200, WebhookSchema)
@needs("admin")
def read_webhook(webhook: str) -> Webhook:
    """Read a webhook, without its secret"""
    with reading() as session:
        return _find_webhook(session, webhook)


@blueprint.delete("/webhooks/<webhook>")
@blueprint.response(204)
@needs("admin")
def delete_webhook(webhook: str) -> None:
    """Delete a webhook, with the events that it has not received yet"""
    with writing(webhooks_scope(g.workspace)) as session:
        session.delete(_find_webhook(session, webhook))


@blueprint.get("/webhooks/<webhook>/deliveries")
@blueprint.arguments(PageQuery, location="query")
@blueprint.response(200, page_of(DeliverySchema))
@needs("admin")
def list_deliveries(query: Json, webhook: str) -> Json:
    """List a webhook's events and what became of them, newest first"""
    with reading() as session:
        deliveries = select(Delivery).where(Delivery.webhook_id == _find_webhook(session, webhook).id)
        return page(session, deliveries, Delivery.number, query, descending=True)


def _create(session: Session, body: Json) -> str:
    limit = backends().settings.max_webhooks
    if session.execute(select(func.count()).where(Webhook.workspace == g.workspace)).scalar_one() >= limit:
        raise LimitExceeded(
            "too_many_webhooks",
            f"A workspace has up to {limit} webhooks. Delete one, or raise TERMLOOM_MAX_WEBHOOKS.",
        )
    webhook = Webhook(
        workspace=g.workspace, secret=f"whsec_{base64.b64encode(secrets.token_bytes(32)).decode()}", **body
    )
    session.add(webhook)
    session.flush()
    return webhook.id


def _find_webhook(session: Session, webhook_id: str) -> Webhook:
    webhook = session.get(Webhook, webhook_id)
    if webhook is None or webhook.workspace != g.workspace:
        raise NotFound("webhook_not_found", f"There is no webhook {webhook_id}. List them to see their ids.")
    return webhook
