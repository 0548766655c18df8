"""Holds the default verdict of mc against ASan, UBSan and Valgrind."""
