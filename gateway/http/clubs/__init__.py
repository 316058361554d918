"""The clubs' HTTP API."""

from gateway.http.clubs import club, fund, members, reports, tables

GROUPS = (club.open_routes, club.routes, members.routes, fund.routes, tables.routes, reports.routes)
