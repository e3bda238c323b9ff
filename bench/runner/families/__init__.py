# SPDX-License-Identifier: MIT
"""The workloads. Each family is a module with WORKLOADS, and SCALING if it has other sizes."""

from . import echo, operations, servers

WORKLOADS = (
    *operations.WORKLOADS,
    *echo.WORKLOADS,
    *servers.WORKLOADS,
)

SCALING = (
    *operations.SCALING,
    *echo.SCALING,
)
