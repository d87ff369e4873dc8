"""Works out the types of expressions from the annotations known so far."""
