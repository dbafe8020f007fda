"""`forwardprop explain`: one example's sums, with the numbers put in."""
