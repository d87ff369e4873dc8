"""pytest plugins for the campaigns' own environments, which import them by their bare names."""
