"""Values that every other layer shares: releases, GPUs, triples, options and errors."""
