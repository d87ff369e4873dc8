"""Where a run takes place: settings, files, environments, caches, source bytes and writing."""
