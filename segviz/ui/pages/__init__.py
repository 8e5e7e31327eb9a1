"""One package per page. No page imports another."""
