"""Server settings. Each is read from the environment as TERMLOOM_ plus its name in capitals."""

import os
from pathlib import Path

import platformdirs
from pydantic import Field, SecretStr
from pydantic_settings import BaseSettings, SettingsConfigDict

MIB, GIB = 2**20, 2**30


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="TERMLOOM_", env_ignore_empty=True)

    database_url: str = Field(repr=False)
    redis_url: str = Field(repr=False)
    store_url: str
    api_key: SecretStr | None = None

    cache_dir: Path = platformdirs.user_cache_path("termloom") / "artifacts"
    cache_bytes: int = 20 * GIB
    # Programs and analyzer models, shared by every server of this user.
    downloads_dir: Path = platformdirs.user_cache_path("termloom")

    api_processes: int = 1
    api_threads: int = 300
    batch_slots: int = Field(default_factory=usable_cores)
    interactive_slots: int = Field(default_factory=lambda: min(4, max(1, usable_cores() // 2)))
    # Comma-separated codes; empty for a worker that analyses every language.
    languages: str = ""

    lease_seconds: float = 15
    max_attempts: int = 3
    job_retention_days: float = 7

    max_upload_bytes: int = 50 * GIB
    max_upload_files: int = 100_000
    max_json_bytes: int = 32 * MIB
