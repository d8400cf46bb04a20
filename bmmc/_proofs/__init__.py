"""Computer proofs. The modules here propose, in floats; only `deciding` can say yes."""
