"""Differential testing of mc against gcc."""
