"""The spreadsheet that the tour attaches."""

from bulkhead.adapters.sandbox.entries import File

_SALES = b"""\
region,Q1,Q2,Q3,Q4
North,120,126,131,138
South,95,112,140,171
East,143,139,146,150
West,88,97,101,115
"""
SPREADSHEET = File("sales.csv", _SALES)
