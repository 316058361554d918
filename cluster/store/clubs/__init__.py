"""Clubs (亲友圈): members, presets, tables and reports. Their cards are in accounts/funds.py."""
