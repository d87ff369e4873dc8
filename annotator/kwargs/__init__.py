"""Which keys a function's ``**kwargs`` accepts, and the TypedDicts that say so."""
