"""The open case, which Inspect, Review and Compare share."""
