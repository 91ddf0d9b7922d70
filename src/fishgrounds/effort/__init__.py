"""From classified tracks to hours and kWh by cell, month, vessel and zone."""
