"""The providers' batch APIs, behind one interface."""
