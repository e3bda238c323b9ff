# SPDX-License-Identifier: MIT
"""Builds one program for each runtime, runs them in turn, and compares their figures."""
