"""From a network to findings: modules, traits, unknowns and checks."""
