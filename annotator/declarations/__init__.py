"""Plans the declarations that annotations rest on: generic classes, protocols, records and aliases."""
