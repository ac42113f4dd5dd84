"""What a walk is, and how other skeletons, units and containers become one."""
