"""What every layer may use: settings, limits, logging and background tasks."""
