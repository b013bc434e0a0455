"""Runs Termloom on one machine or in a cluster."""
