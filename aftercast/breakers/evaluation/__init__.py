"""Computing metrics and statuses from the stored records and prices."""
