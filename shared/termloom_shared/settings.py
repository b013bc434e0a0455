"""Server settings. Each is read from the environment as TERMLOOM_ plus its name in capitals."""

from pathlib import Path
from typing import Literal

import platformdirs
from pydantic import Field, SecretStr
from pydantic_settings import BaseSettings, SettingsConfigDict

from termloom_shared.cores import usable_cores
from termloom_shared.plain import SAMPLE_TOKENS

MIB, GIB = 2**20, 2**30
SEGMENT_TOKENS = 1_200_000


class RequestLimits(BaseSettings):
    """The settings that shape the API's schemas, and so are needed at import."""

    model_config = SettingsConfigDict(env_prefix="TERMLOOM_", env_ignore_empty=True)

    max_list_items: int = 100_000
    max_dimensions: int = 1000
    max_epochs: int = 100
    max_window: int = 50


class Settings(RequestLimits):
    database_url: str = Field(repr=False)
    redis_url: str = Field(repr=False)
    store_url: str
    api_key: SecretStr | None = None
    metrics_key: SecretStr | None = None

    cache_dir: Path = platformdirs.user_cache_path("termloom") / "artifacts"
    cache_bytes: int = 20 * GIB
    # Programs and analyzer models, shared by every server of this user.
    downloads_dir: Path = platformdirs.user_cache_path("termloom")

    api_processes: int = 2
    api_threads: int = 300
    batch_slots: int = Field(default_factory=usable_cores)
    interactive_slots: int = Field(default_factory=lambda: min(4, max(1, usable_cores() // 2)))
    # Comma-separated codes; empty for a worker that analyses every language.
    languages: str = ""
    # Comma-separated accounts on Hugging Face whose encoders users may name; * for all.
    encoder_publishers: str = "sentence-transformers,intfloat,BAAI,google-bert"

    # How much text one job of a build indexes. A corpus of no more is always trained in full.
    segment_tokens: int = Field(default=SEGMENT_TOKENS, ge=100)
    # How much text the statistics behind glossaries, thesauri and ICE read. A full training adopts it.
    sample_tokens: int = Field(default=SAMPLE_TOKENS, ge=100)
    # A larger upload is cut into pieces of about this size, which several workers read.
    upload_piece_bytes: int = Field(default=8 * MIB, gt=0)

    lease_seconds: float = 15
    max_attempts: int = 5
    job_retention_days: float = 7
    refresh_wait_seconds: float = 20  # How long a request is held for a result that is being made again.

    log_level: Literal["debug", "info", "warning", "error"] = "warning"
    # A worker touches it every second, for a liveness probe.
    liveness_file: Path | None = None

    # Comma-separated: HOST or *.DOMAIN, with :PORT or :* for ports other than 80 and 443.
    webhook_hosts: str = ""
    webhook_proxy: str | None = Field(default=None, repr=False)

    max_upload_bytes: int = 50 * GIB
    max_upload_files: int = 1_000_000
    max_expanded_bytes: int = 256 * GIB
    max_expansion_ratio: int = 200
    max_archive_depth: int = 5
    max_document_characters: int = 50_000_000
    max_json_depth: int = 64
    # Comma-separated s3://BUCKET/PREFIX that users may read; {workspace} stands for the caller's.
    allowed_sources: str = ""
    max_json_bytes: int = 32 * MIB
    max_requests_per_second: float = Field(default=5000, gt=0)  # For each key.
    max_archived_record_bytes: int = 256 * MIB
    max_webhooks: int = 20  # For each workspace.
    max_queued_jobs: int = 10_000  # For each workspace and queue.


def downloads_folder() -> Path:
    """For commands that need no other setting."""
    return Settings(database_url="", redis_url="", store_url="").downloads_dir
