"""`forwardprop train`: find weights for a user's data."""
