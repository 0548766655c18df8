"""Runs mc under BenchExec."""
