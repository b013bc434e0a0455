"""Celery workers: claim a job, call the services, publish."""
